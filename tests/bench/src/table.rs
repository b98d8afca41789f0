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

pub fn print_header() {
    print_line(["case", "target", "measured", "", "from"]);
}

impl Row {
    pub fn print(&self) {
        let Self { what, measured, unit, detail, .. } = self;
        let (relation, limit, is_met) = match self.target {
            Target::AtMost(limit) => ("<=", limit, *measured <= limit),
            Target::AtLeast(limit) => (">=", limit, *measured >= limit),
            Target::Under(limit) => ("<", limit, *measured < limit),
        };
        let decimals = if unit.is_empty() { 0 } else { 2 };
        let target = format!("{relation} {}{unit}", (limit * 100.0).round() / 100.0);
        let verdict = if is_met { "met" } else { "MISSED" };
        print_line([what, &target, &format!("{measured:.decimals$}{unit}"), verdict, detail]);
    }
}

fn print_line([what, target, measured, verdict, detail]: [&str; 5]) {
    println!("{what:<44} {target:>10} {measured:>9}  {verdict:<6}  {detail}");
}
