use super::*;
use crate::support::assert_mentions;

#[test]
fn a_drawing_follows_its_owner_and_comes_back_after_a_rewind_a_load_and_a_reload() {
    for (start, row, left) in
        [(flat(), "{ count = 2, step = 20 }", -40), (space(), "{ count = 2, step = 2, has_meshes = true }", -4)]
    {
        let mut stage =
            Stage::new("draws_slices", &[start, object("it", &["Transform = {}", &format!("game.Row = {row}")])], &[]);
        let two = |color| [((0, 0), color), ((10, 0), BLACK), ((20, 0), color), ((40, 0), BLACK)];
        stage.step(10);
        stage.expect_colors(&two(RED));
        let save = stage.save_game();

        stage.set("it", "game.Row.count", 50_000);
        stage.set("it", "Transform.position.x", left);
        stage.step(2);
        stage.expect_colors(&[((-40, 0), RED), ((-60, 0), BLACK), ((80, 0), RED)]);
        assert!(stage.stats()["draw_calls"].as_u64().unwrap() < 5);
        stage.ok("rewind 5");
        stage.expect_colors(&two(RED));
        stage.assert_no_problems();

        for (count, code, word) in [
            (7, "callback-error", "finite"),
            (13, "callback-panic", "unlucky"),
            (1_048_577, "callback-error", "1048576"),
        ] {
            stage.load_game(&save);
            if count == 1_048_577 {
                stage.reload_changed();
            }
            stage.set("it", "game.Row.count", count);
            stage.step(1);
            assert_mentions(&stage.last_problem(code), &[word]);
            stage.expect_colors(&two(if count == 1_048_577 { GREEN } else { RED }));
        }
    }
}
