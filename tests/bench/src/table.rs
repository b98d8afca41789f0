//! The table of results.

pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    Under(f64),
}

pub struct Row {
    pub what: &'static str,
    pub target: Target,
    pub measured: f64,
    pub unit: &'static str,
    /// The figures that the result was worked out from.
    pub detail: String,
}

impl Row {
    /// Our time against the best of the peers'. Both are in nanoseconds for `items`.
    pub fn against_best(what: &'static str, limit: f64, items: usize, ours: f64, peers: &[(&str, f64)]) -> Self {
        let each = |time: f64| time / items as f64;
        let shown: Vec<String> = peers.iter().map(|&(name, time)| format!("{name} {:.2}", each(time))).collect();
        Self {
            what,
            target: Target::AtMost(limit),
            measured: ours / peers.iter().map(|&(_, time)| time).fold(f64::INFINITY, f64::min),
            unit: "x",
            detail: format!("{:.2} ns each; {}", each(ours), shown.join(", ")),
        }
    }

    pub fn is_met(&self) -> bool {
        match self.target {
            Target::AtMost(limit) => self.measured <= limit,
            Target::AtLeast(limit) => self.measured >= limit,
            Target::Under(limit) => self.measured < limit,
        }
    }

    pub fn print(&self) {
        let Self { what, measured, unit, detail, .. } = self;
        let (relation, limit) = match self.target {
            Target::AtMost(limit) => ("<=", limit),
            Target::AtLeast(limit) => (">=", limit),
            Target::Under(limit) => ("<", limit),
        };
        let decimals = if unit.is_empty() { 0 } else { 2 };
        let target = format!("{relation} {}{unit}", (limit * 100.0).round() / 100.0);
        let verdict = if self.is_met() { "met" } else { "MISSED" };
        print_line([what, &target, &format!("{measured:.decimals$}{unit}"), verdict, detail]);
    }
}

pub fn print_header() {
    print_line(["case", "target", "measured", "", "from"]);
}

fn print_line([what, target, measured, verdict, detail]: [&str; 5]) {
    println!("{what:<52} {target:>10} {measured:>9}  {verdict:<6}  {detail}");
}
