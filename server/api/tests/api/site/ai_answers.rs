//! `POST /api/ai`, against both protocols.

use axum::body::BodyDataStream;
use axum::http::StatusCode;
use futures::StreamExt;

use super::mocks::{API_KEY, Answer, ModelServer};
use crate::support::*;

on_both_engines!(
    an_answer_streams_whole_however_it_is_split,
    a_failure_upstream_is_an_error_event,
    a_stall_ends_the_answer,
    hanging_up_cancels_the_request,
    instruct_wraps_what_the_person_wrote,
    what_cannot_run_is_refused_before_streaming,
);

pub const REWRITE: &str = "00000000-0000-4000-8000-000000000001";
pub const INSTRUCT: &str = "00000000-0000-4000-8000-000000000005";
const PROTOCOLS: [&str; 2] = ["openai_compatible", "anthropic"];

struct Events(BodyDataStream);

impl Events {
    async fn next(&mut self) -> Option<(String, Value)> {
        loop {
            let frame = String::from_utf8(self.0.next().await?.unwrap().into()).unwrap();
            assert!(!frame.contains(API_KEY));
            if let Some((name, data)) = frame.trim_start_matches("event: ").split_once("\ndata: ") {
                return Some((name.to_owned(), serde_json::from_str(data).unwrap()));
            }
        }
    }

    /// The text that is still to come, and the last event.
    async fn rest(mut self) -> (String, String, Value) {
        let mut answer = String::new();
        loop {
            match self.next().await.unwrap() {
                (name, data) if name == "delta" => answer += &text(&data, "text"),
                (name, data) => {
                    assert_eq!(self.next().await, None);
                    return (answer, name, data);
                }
            }
        }
    }
}

async fn set_up(site: &Site, protocol: &'static str) -> ModelServer {
    let server = ModelServer::start(protocol).await;
    server.add_to(site, Some(API_KEY)).await;
    server
}

async fn run(site: &Site, server: &ModelServer, mut request: Value) -> (Events, Answer) {
    request["note_id"] = site.admin.create("/api/notes", json!({})).await.to_uppercase().into();
    let response =
        site.admin.open("POST", "/api/ai", "application/json", request.to_string().into()).await;
    assert_eq!(response.headers()["content-type"], "text/event-stream");
    (Events(response.into_body().into_data_stream()), server.next_request().await)
}

async fn rewrite(site: &Site, server: &ModelServer) -> (Events, Answer) {
    run(site, server, json!({ "action_id": REWRITE, "text": "Some {{text}}" })).await
}

async fn an_answer_streams_whole_however_it_is_split(site: Site) {
    for protocol in PROTOCOLS {
        let server = set_up(&site, protocol).await;
        for (ran_out, ending) in [(false, json!({})), (true, json!({ "truncated": true }))] {
            let (mut events, mut answer) = rewrite(&site, &server).await;
            has(&answer.request, json!({ "model": "small", "stream": true }));
            let messages = answer.request["messages"].as_array().unwrap();
            assert_eq!(
                messages.last().unwrap(),
                &json!({ "role": "user", "content": "Some {{text}}" })
            );
            if protocol == "anthropic" {
                assert_eq!(answer.headers["x-api-key"], API_KEY);
                assert_eq!(answer.headers["anthropic-version"], "2023-06-01");
                assert!(
                    answer.request["max_tokens"].is_u64() && answer.request["system"].is_string()
                );
            } else {
                assert_eq!(answer.headers["authorization"], format!("Bearer {API_KEY}"));
                assert_eq!(messages[0]["role"], "system");
            }
            answer.begin().await;
            answer.say("<think>Well.</think>\n筆記 😀").await;
            assert_eq!(
                events.next().await.unwrap(),
                ("delta".to_owned(), json!({ "text": "筆記 😀" }))
            );
            answer.say("\n\né").await;
            answer.finish(ran_out).await;
            assert_eq!(events.rest().await, ("\n\né".to_owned(), "done".to_owned(), ending));
        }
    }
}

async fn a_failure_upstream_is_an_error_event(site: Site) {
    for protocol in PROTOCOLS {
        let server = set_up(&site, protocol).await;
        for (fault, so_far, words) in [
            ("429", "", "limiting"),
            ("401", "", "key"),
            ("error", "Half", "middle"),
            ("cut", "Half", "broke off"),
        ] {
            let (events, mut answer) = rewrite(&site, &server).await;
            if let Ok(status) = fault.parse::<StatusCode>() {
                answer.refuse(status).await;
            } else {
                answer.begin().await;
                answer.say(so_far).await;
                if fault == "error" { answer.fail().await } else { drop(answer) }
            }
            let (received, name, error) = events.rest().await;
            assert_eq!(
                (&*received, &*name, &error["code"]),
                (so_far, "error", &json!("upstream_error"))
            );
            assert!(text(&error, "message").contains(words), "{error}");
        }
    }
}

async fn a_stall_ends_the_answer(site: Site) {
    for (protocol, has_begun) in
        PROTOCOLS.into_iter().flat_map(|protocol| [(protocol, false), (protocol, true)])
    {
        let server = set_up(&site, protocol).await;
        let (mut events, mut answer) = rewrite(&site, &server).await;
        if has_begun {
            answer.begin().await;
            answer.say("Half").await;
            events.next().await.unwrap();
        }
        let time_passes = async {
            loop {
                site.advance(61 * SECOND);
                tokio::time::sleep(SECOND / 10).await;
            }
        };
        let (_, name, error) =
            tokio::select! { rest = events.rest() => rest, never = time_passes => never };
        assert_eq!(
            (&*name, &*text(&error, "message")),
            ("error", "The AI provider sent nothing for a minute.")
        );
        answer.hung_up().await;
    }
}

async fn hanging_up_cancels_the_request(site: Site) {
    for protocol in PROTOCOLS {
        let server = set_up(&site, protocol).await;
        let (mut events, mut answer) = rewrite(&site, &server).await;
        answer.begin().await;
        answer.say("Half").await;
        events.next().await.unwrap();
        drop(events);
        let hung_up = tokio::time::timeout(MINUTE, answer.hung_up()).await;
        assert!(hung_up.is_ok(), "the request is still open");
    }
}

async fn instruct_wraps_what_the_person_wrote(site: Site) {
    let server = ModelServer::start("openai_compatible").await;
    server.add_to(&site, None).await;
    let request = json!({ "action_id": INSTRUCT, "text": "{{instruction}}", "instruction": " Keep {{text}} ", "focus": "it" });
    let (_events, answer) = run(&site, &server, request).await;
    assert!(!answer.headers.contains_key("authorization"));
    assert!(
        text(&answer.request["messages"][0], "content").starts_with("Your whole reply replaces")
    );
    assert_eq!(
        answer.request["messages"][1]["content"],
        "<instruction>\nKeep {{text}}\n</instruction>\n<selected>\nit\n</selected>\n<text>\n{{instruction}}\n</text>"
    );
}

async fn what_cannot_run_is_refused_before_streaming(site: Site) {
    let (viewer, note) = (site.person("viewer").await, site.admin.note("Note", "text").await);
    site.set_limits(json!({ "rateAi": 3 })).await;
    let ask = async |person: &Person, action: &str, more: Value| {
        let mut request = json!({ "action_id": action, "note_id": note, "text": "text" });
        request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        person.post("/api/ai", request).await
    };
    for (action, bad) in [
        (REWRITE, json!({ "instruction": "" })),
        (REWRITE, json!({ "focus": "" })),
        (REWRITE, json!({ "text": " " })),
        (INSTRUCT, json!({})),
        (INSTRUCT, json!({ "instruction": "字".repeat(501) })),
        (INSTRUCT, json!({ "instruction": "Go", "focus": "字".repeat(2001) })),
    ] {
        ask(&viewer, action, bad).await.is("400 invalid_body");
    }
    ask(&viewer, REWRITE, json!({})).await.is("404 not_found");
    site.admin.share(&note, &viewer, "viewer").await;
    ask(&viewer, REWRITE, json!({})).await.is("403 forbidden");
    ask(&site.admin, UNKNOWN_ID, json!({})).await.is("404 not_found");
    site.admin
        .patch(format!("/api/admin/ai/actions/{INSTRUCT}"), json!({ "enabled": false }))
        .await
        .is("200");
    ask(&site.admin, INSTRUCT, json!({ "instruction": "Go" })).await.is("404 not_found");

    ask(&site.admin, REWRITE, json!({})).await.is("503 ai_not_configured");
    let server = ModelServer::start("anthropic").await;
    server.add_to(&site, None).await;
    ask(&site.admin, REWRITE, json!({})).await.is("503 provider_unavailable");
    server.add_to(&site, Some(API_KEY)).await;
    ask(&site.admin, REWRITE, json!({})).await.is("200");
    ask(&site.admin, REWRITE, json!({})).await.is("429 too_many_requests");
    site.set_limits(json!({ "rateAi": 4 })).await;
    ask(&site.admin, REWRITE, json!({})).await.is("200");
}
