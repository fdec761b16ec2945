//! Each source of credentials works, and says so when it does not.

use tagsweep_mocks::Faults;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use crate::support::*;

fn without_keys(scene: &Scene, line: &str) -> Command {
    let mut command = scene.tagsweep(line);
    command.env_remove("AWS_ACCESS_KEY_ID").env_remove("AWS_SECRET_ACCESS_KEY");
    command
}

#[tokio::test]
async fn profiles_of_every_sort_choose_the_account() {
    let scene = Scene::new().await;
    let token = scene.write("token", "a.b.c");
    let keys =
        scene.write("keys.json", r#"{"Version": 1, "AccessKeyId": "444444444444", "SecretAccessKey": "hunter2"}"#);
    let config = format!(
        "[profile plain]\naws_access_key_id = 111111111111\naws_secret_access_key = hunter2\n\
         [profile role]\nsource_profile = plain\nrole_arn = arn:aws:iam::222222222222:role/x\n\
         [profile web]\nweb_identity_token_file = {}\nrole_arn = arn:aws:iam::333333333333:role/x\n\
         [profile process]\ncredential_process = cat {}\n",
        token.display(),
        keys.display()
    );
    scene.write(".aws/config", config);
    for (profile, digit) in [("plain", "1"), ("role", "2"), ("web", "3"), ("process", "4")] {
        let account = format!("account {}", digit.repeat(12));
        // A profile that is asked for by name wins over the keys in the environment.
        assert_has(&exits(0, &mut scene.tagsweep(&format!("{DRY_RUN} --profile {profile}"))).await, &[&account]);
        assert_has(&exits(0, without_keys(&scene, DRY_RUN).env("AWS_PROFILE", profile)).await, &[&account]);
    }
    let mut web = without_keys(&scene, DRY_RUN);
    web.env("AWS_WEB_IDENTITY_TOKEN_FILE", token).env("AWS_ROLE_ARN", "arn:aws:iam::555555555555:role/x");
    assert_has(&exits(0, &mut web).await, &["account 555555555555"]);
}

#[tokio::test]
async fn single_sign_on_works_and_asks_for_a_login_when_it_must() {
    let scene = Scene::new().await;
    let profile =
        "sso_start_url = https://sso.example.com/start\nsso_region = us-east-1\nsso_account_id = 666666666666";
    scene.write(".aws/config", format!("[profile sso]\n{profile}\nsso_role_name = admin\n"));
    let portal = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut command = scene.tagsweep(&format!("{DRY_RUN} --profile sso"));
    command.env("AWS_ENDPOINT_URL_SSO", format!("http://{}", portal.local_addr().unwrap()));
    assert_has(&exits(1, &mut command).await, &["the profile sso", "aws sso login"]);

    // The cache's file is named after the SHA-1 of the start URL.
    scene.write(
        ".aws/sso/cache/9ad544bfa11b39c042ecaec2e1b51e4dfb5ec648.json",
        r#"{"accessToken": "hunter2", "expiresAt": "2999-01-01T00:00:00Z"}"#,
    );
    let answer = async {
        let mut stream = portal.accept().await.unwrap().0;
        assert_ne!(stream.read(&mut [0; 8192]).await.unwrap(), 0);
        let keys = r#""accessKeyId":"666666666666","secretAccessKey":"hunter2","sessionToken":"t","expiration":32503680000000"#;
        let body = format!("{{\"roleCredentials\":{{{keys}}}}}");
        stream
            .write_all(format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes())
            .await
            .unwrap();
    };
    assert_has(&tokio::join!(exits(0, &mut command), answer).0, &["account 666666666666"]);
}

#[tokio::test]
async fn missing_or_wrong_credentials_say_where_they_were_sought() {
    let scene = Scene::new().await;
    assert_has(
        &exits(1, &mut without_keys(&scene, DRY_RUN)).await,
        &["no AWS credentials", "the profile default", "--profile"],
    );
    assert_has(
        &exits(1, scene.tagsweep(DRY_RUN).env("AWS_ACCESS_KEY_ID", "wrong")).await,
        &["invalid", "AWS_ACCESS_KEY_ID"],
    );
    assert_has(
        &exits(1, &mut scene.tagsweep(&format!("{DRY_RUN} --profile nope"))).await,
        &["no AWS profile named nope"],
    );
}

#[tokio::test]
async fn the_aws_clis_habits_choose_the_same_account() {
    let scene = Scene::new().await;
    let keys =
        |digit: &str| format!("    aws_access_key_id = {}\n    aws_secret_access_key = hunter2\n", digit.repeat(12));
    scene.write(".aws/config", format!("  [default]\n{}  [profile ci]\n{}", keys("1"), keys("2")));
    assert_has(&exits(0, &mut without_keys(&scene, DRY_RUN)).await, &["account 111111111111"]);
    assert_has(
        &exits(0, without_keys(&scene, DRY_RUN).env("AWS_DEFAULT_PROFILE", "ci")).await,
        &["account 222222222222"],
    );
}

#[tokio::test]
async fn a_session_of_aws_login_is_used() {
    let scene = Scene::new().await;
    scene.write(".aws/config", "[default]\nlogin_session = arn:aws:iam::777777777777:user/me\n");
    assert_has(&exits(1, &mut without_keys(&scene, DRY_RUN)).await, &["login"]);
    let token = serde_json::json!({
        "accessToken": {
            "accessKeyId": "777777777777", "secretAccessKey": "hunter2", "sessionToken": "t",
            "accountId": "777777777777", "expiresAt": "2999-01-01T00:00:00Z",
        },
        "tokenType": "aws_sigv4", "clientId": "c", "refreshToken": "r", "idToken": "i", "dpopKey": "k",
    });
    // The cache's file is named after the SHA-256 of the session.
    let name = "3758c429945508e2da915f5f554041045ce6af7c39d1febd29011fbf69c771d7";
    scene.write(&format!(".aws/login/cache/{name}.json"), token.to_string());
    assert_has(&exits(0, &mut without_keys(&scene, DRY_RUN)).await, &["account 777777777777"]);
}

#[tokio::test]
async fn a_credential_process_may_ask_a_question() {
    let scene = Scene::new().await;
    let keys = r#"{\"Version\": 1, \"AccessKeyId\": \"$code\", \"SecretAccessKey\": \"hunter2\"}"#;
    scene.write("ask.sh", format!("printf 'MFA code: ' >&2; read -r code; echo \"{keys}\""));
    scene.write(".aws/config", "[default]\ncredential_process = sh ask.sh\n");
    let answer = std::fs::File::open(scene.write("answer", "888888888888\n")).unwrap();
    assert_has(&exits(0, without_keys(&scene, DRY_RUN).stdin(answer)).await, &["MFA code: ", "account 888888888888"]);
}

#[tokio::test]
async fn a_role_that_wants_an_mfa_code_is_told_the_way_round() {
    let scene = Scene::new().await;
    scene.account.sim.set_faults(Faults::default().denying(|permission, _, _| permission == "sts:AssumeRole"));
    let config = "[profile keys]\naws_access_key_id = test\naws_secret_access_key = hunter2\n\
                  [profile admin]\nsource_profile = keys\nrole_arn = arn:aws:iam::222222222222:role/x\n\
                  mfa_serial = arn:aws:iam::123456789012:mfa/me\n";
    scene.write(".aws/config", config);
    let text = exits(1, &mut scene.tagsweep(&format!("{DRY_RUN} --profile admin"))).await;
    assert_has(&text, &["mfa_serial", "aws configure export-credentials --profile admin"]);
}
