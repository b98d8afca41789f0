//! What a plugin in C can get wrong is refused by name, and the game goes on.

use crate::support::{Game, Session, assert_mentions, c_plugin, kumiki, run};

fn after(mistake: &str) -> (Game, Session) {
    let scene = format!("[[object]]\nname = 'it'\nMesh = {{}}\nmistakes.Clumsy.mistake = '{mistake}'\n");
    let game = Game::new(&scene, &[&c_plugin("mistakes.c", &[])]);
    let mut session = game.start();
    session.step(1);
    (game, session)
}

#[test]
fn a_wrong_argument_is_named_with_its_callback() {
    let mistakes = [
        ("NullOut", "a pointer is null"),
        ("NullValue", "null pointer"),
        ("NullText", "a pointer is null"),
        ("BadText", "not UTF-8"),
        ("Binding", "a binding's id"),
        ("Routine", "coroutine"),
        ("Asset", "an asset's id"),
    ];
    for (mistake, words) in mistakes {
        let (_game, mut session) = after(mistake);
        assert_mentions(&session.problem("invalid-argument").message, &["mistakes.Clumsy::update", words]);
        assert_eq!(session.object_names(), ["it"]);
    }
}

#[test]
fn an_invalid_value_reaches_neither_the_engines_memory_nor_a_save() {
    let (_game, mut session) = after("Shape");
    assert_mentions(&session.problem("view-unbound").message, &["`mistakes`", "`shape`", "no value of its type"]);
    session.expect("it", "Mesh.shape", "cube");
    for (mistake, words) in
        [("StoredText", "`note` has text that is not UTF-8"), ("StoredNumber", "`mistake` holds 99")]
    {
        let (game, mut session) = after(mistake);
        let save = game.path().join("it.save");
        assert_mentions(&session.error(&format!("save {}", save.display())), &["mistakes.Clumsy", words]);
        assert!(!save.exists());
    }
}

#[test]
fn a_library_that_describes_itself_wrongly_is_refused() {
    let mistakes = [
        ("-DWRONG_OFFSET", "the field `y` of `Pair`, at offset 8, is outside it"),
        ("-DSAME_OFFSET", "overlaps another"),
        ("-DWRONG_SIZE", "`Pair` cannot have a size of 8"),
        ("-DBAD_NAME", "not UTF-8"),
        ("-DNULL_CODE", "the code of `mistakes.Pair` has a null pointer"),
        ("-DWRONG_OPTIONS", "not declared"),
    ];
    for (flag, words) in mistakes {
        let refused = run(kumiki().arg("info").arg(c_plugin("mistakes.c", &[flag]))).exits_with(1);
        assert_mentions(&refused.stderr, &["mistakes", words]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_library_that_could_not_be_unloaded_is_refused_with_the_flag_that_fixes_it() {
    let cases =
        [("quest.cpp", "-fvisibility=default", "--version-script"), ("mistakes.c", "-Wl,-z,nodelete", "-z nodelete")];
    for (file, flag, fix) in cases {
        let refused = run(kumiki().arg("info").arg(c_plugin(file, &[flag]))).exits_with(1);
        assert_mentions(&refused.stderr, &["could never be unloaded", fix]);
    }
}
