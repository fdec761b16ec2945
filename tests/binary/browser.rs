//! The HTML reports, as a real browser reads them.

use tagsweep_mocks::{Config, Protection, accounts};

use crate::support::*;

const HOSTILE: &str = "\"><img src=x onerror=alert(1)><script>document.title='x'</script>";

#[tokio::test]
async fn the_reports_show_their_facts_and_a_name_stays_text() {
    if !has("chromium") {
        return;
    }
    let reap = "reap --older-than 24h --account 123456789012 --yes";
    for (line, facts) in [("destroy --metadata metadata.json", "Incomplete"), (reap, "its name matches *preserve*")] {
        let scene = Scene::of(accounts::ci_account(Config::scaled(0.01))).await;
        let masters = &scene.account.target().masters;
        scene.account.sim.with(|world| {
            world.protect(&masters[0], Protection::Deletion);
            masters.iter().for_each(|master| world.set_tag(master, "Name", HOSTILE));
        });
        exits(3, &mut scene.tagsweep(&format!("{line} --report report.html"))).await;
        assert!(!scene.read("report.html").contains("://"), "the page refers to nothing outside it");

        // The page allows no script, so the measuring is done from a frame around it.
        let probe = "<iframe src=report.html width=400 height=800 onload=\"const page = this.contentDocument;
            page.querySelectorAll('details').forEach(d => d.open = true);
            const colour = s => this.contentWindow.getComputedStyle(page.querySelector(s)).backgroundColor;
            document.body.textContent = [
                'active=' + page.querySelectorAll('img, script, [onerror]').length,
                'marked=' + (colour('.critical .bar') != colour('.row:not(.critical) .bar')),
                'fits=' + (page.documentElement.scrollWidth <= 400), page.body.innerText].join(' ')\"></iframe>";
        let flags = "--headless --no-sandbox --disable-gpu --allow-file-access-from-files --user-data-dir=profile --dump-dom \
                     --disable-background-networking --no-first-run";
        let mut browser = command("chromium", flags, scene.folder.path(), "");
        browser
            .arg("--host-resolver-rules=MAP * ~NOTFOUND")
            .arg(format!("file://{}", scene.write("probe.html", probe).display()));
        let seen = exits(0, &mut browser).await;
        assert_has(
            &seen,
            &["active=0 marked=true fits=true", facts, "Turn its protection off", "Timeline", "&lt;img src=x onerror"],
        );
    }
}
