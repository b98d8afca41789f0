//! `ai` has a view of an enum of `combat` that lacks a variant.

pub mod combat {
    use kumiki::prelude::*;

    kumiki::plugin!();

    #[derive(Field, Default)]
    enum Kind {
        #[default]
        Blunt,
        Fire,
        Ice,
    }

    #[component]
    #[derive(Default)]
    struct Health {
        weak: Kind,
    }
}

pub mod ai {
    use kumiki::prelude::*;

    kumiki::plugin!();

    #[derive(Field, Default, Debug)]
    enum Kind {
        #[default]
        Blunt,
        Fire,
    }

    #[component(of = "combat.Health")]
    #[derive(Default)]
    struct Health {
        weak: Kind,
    }

    #[processor]
    fn read(cx: &Context) {
        let seen = cx.find("troll").map(|troll| cx.get::<Health>(troll).map(|it| format!("{:?}", it.weak)));
        info!("{:?}", seen.map(|seen| seen.map_err(|error| error.kind())));
    }
}
