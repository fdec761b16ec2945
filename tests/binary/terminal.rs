//! The questions and the bars, in a real terminal.

use tagsweep_mocks::{ClusterSpec, Config, accounts};

use crate::support::*;

/// A tmux server of its own, which runs one command line and then shows its exit code.
struct Screen<'a>(&'a Scene);

impl<'a> Screen<'a> {
    async fn open(scene: &'a Scene, columns: u16, line: &str) -> Screen<'a> {
        let screen = Screen(scene);
        screen
            .tmux(&[
                "new-session",
                "-d",
                "-x",
                &columns.to_string(),
                "-y",
                "200",
                &format!("{line}; echo exit=$?; sleep 600"),
            ])
            .await;
        screen
    }

    async fn tmux(&self, arguments: &[&str]) -> String {
        let mut tmux = command("tmux", "-u -S tmux.socket", self.0.folder.path(), &self.0.server.url());
        exits(0, tmux.env("SHELL", "/bin/sh").args(arguments)).await
    }

    /// Waits for some text, and returns the screen with its colours.
    async fn sees(&self, text: &str) -> String {
        until(text, async || self.tmux(&["capture-pane", "-p", "-J", "-S", "-"]).await.contains(text)).await;
        self.tmux(&["capture-pane", "-p", "-e", "-J", "-S", "-"]).await
    }

    async fn answer(&self, question: &str, answer: &str) {
        self.sees(question).await;
        self.tmux(&["send-keys", answer, "Enter"]).await;
    }
}

impl Drop for Screen<'_> {
    fn drop(&mut self) {
        std::process::Command::new("tmux")
            .args(["-S", "tmux.socket", "kill-server"])
            .current_dir(self.0.folder.path())
            .output()
            .unwrap();
    }
}

#[tokio::test]
async fn it_shows_the_plan_and_only_a_yes_goes_on() {
    if !has("tmux") {
        return;
    }
    for (answer, code, variable) in [("", 4, "A=1"), ("n", 4, "NO_COLOR=1"), ("yes", 0, "A=1")] {
        let scene = Scene::new().await;
        let screen = Screen::open(&scene, 100, &format!("{variable} {BINARY} destroy --metadata metadata.json")).await;
        assert_eq!(screen.sees("[y/N]").await.contains('\u{1b}'), variable != "NO_COLOR=1");
        screen.answer("Destroy demo-test-569wj in account 123456789012?", answer).await;
        screen.sees(&format!("exit={code}")).await;
        assert_eq!(scene.account.sim.stats().writes > 0, code == 0);
    }
}

#[tokio::test]
async fn a_pipe_at_either_end_does_not_skip_the_question() {
    if !has("tmux") {
        return;
    }
    let destroy = format!("{BINARY} destroy --metadata");
    for line in [format!("{destroy} metadata.json >log 2>&1"), format!("cat metadata.json | {destroy} -")] {
        let scene = Scene::new().await;
        let screen = Screen::open(&scene, 100, &line).await;
        screen.sees("6 instances").await;
        screen.answer("[y/N]", "n").await;
        screen.sees("exit=4").await;
        assert_eq!(scene.account.sim.stats().writes, 0);
    }
}

#[tokio::test]
async fn a_prefix_is_confirmed_despite_yes_and_several_are_chosen_from() {
    if !has("tmux") {
        return;
    }
    for (name, question, answer) in [("demo", "Is that the one you mean?", "y"), ("demo-test", "Which one? [1-2]", "1")]
    {
        let scene = Scene::new().await;
        (answer == "1").then(|| scene.account.sim.add_cluster(&ClusterSpec::new("demo-test-87ndj")));
        let screen = Screen::open(&scene, 100, &format!("{BINARY} destroy --cluster {name} --yes")).await;
        screen.answer(question, answer).await;
        screen.sees("exit=0").await;
        scene.assert_destroyed();
    }
}

#[tokio::test]
async fn bars_say_what_is_waited_for() {
    if !has("tmux") {
        return;
    }
    for columns in [56, 160] {
        let scene = Scene::of(accounts::default(Config::default())).await;
        let screen = Screen::open(&scene, columns, &format!("{BINARY} destroy cluster")).await;
        assert_eq!(screen.sees("waiting for 6 instances").await.matches("Load balancing").count(), 1);
    }
}
