//! Reminders.

use super::client::*;
use crate::support::*;

on_both_engines!(
    a_reminder_follows_its_person_until_it_is_dismissed,
    a_bad_rule_is_refused_and_a_lost_note_takes_its_reminder_along
);

async fn a_reminder_follows_its_person_until_it_is_dismissed(site: Site) {
    let (person, friend) = (&site.admin, site.person("friend").await);
    person.patch("/api/auth/profile", json!({ "timeZone": "Asia/Taipei" })).await.is("200");
    let (app, thread) =
        (person.token(json!({ "level": "read_add" })).await, person.thread("Bills", None).await);
    let (note, path) = (person.say(&thread, "Rent").await, format!("/api/reminders/{thread}"));
    let daily = json!({ "thread_id": thread, "rule": { "date": "2030-01-01", "time": "09:00", "repeat": { "every": "day" } } });
    let due = async || each(&person.get("/api/reminders").await.is("200")["reminders"], "/dueAt");
    app.done("set_reminder", daily.clone()).await;
    assert_eq!(due().await, json!(["2030-01-08T01:00:00.000Z"]));
    app.write("set_reminder", daily.clone()).await.refused("reminder_exists");
    app.done("set_reminder", with(daily, json!({ "replace": true }))).await;
    person.patch("/api/auth/profile", json!({ "timeZone": "Europe/Berlin" })).await.is("200");
    assert_eq!(due().await, json!(["2030-01-08T08:00:00.000Z"]));

    site.advance(3 * DAY);
    person
        .post(format!("{path}/snooze"), json!({ "until": "2030-01-10T10:00:00Z" }))
        .await
        .is("204");
    assert_eq!(due().await, json!(["2030-01-10T10:00:00.000Z"]));
    for _ in 0..2 {
        person.post(format!("{path}/dismiss"), Value::Null).await.is("204");
        assert_eq!(due().await, json!(["2030-01-11T08:00:00.000Z"]));
    }

    person
        .put(format!("/api/reminders/{note}"), json!({ "date": "2030-01-09", "time": "12:00" }))
        .await
        .is("200");
    person.share(&note, &friend, "editor").await;
    assert_eq!(friend.get("/api/reminders").await.json()["reminders"], json!([]));
    assert_eq!(
        each(
            &app.read("list_reminders", json!({ "thread_id": thread })).await["reminders"],
            "/title"
        ),
        json!(["Rent", "Bills"])
    );
    app.write("remove_reminder", json!({ "thread_id": thread, "note_id": note }))
        .await
        .refused("edit_not_allowed");
    app.done("remove_reminder", json!({ "thread_id": thread })).await;
    assert_eq!(
        app.read("get_reminder", json!({ "thread_id": thread })).await,
        json!({ "reminder": null })
    );
    person.post(format!("/api/reminders/{note}/dismiss"), Value::Null).await.is("204");
    assert_eq!(due().await, json!([]));
}

async fn a_bad_rule_is_refused_and_a_lost_note_takes_its_reminder_along(site: Site) {
    let (person, friend) = (&site.admin, site.person("friend").await);
    let note = friend.note("Theirs", "x").await;
    friend.share(&note, person, "viewer").await;
    let (path, rule) =
        (format!("/api/reminders/{note}"), json!({ "date": "2030-02-28", "time": "09:00" }));
    for change in [
        json!({ "date": "2030-02-30" }),
        json!({ "time": "9am" }),
        json!({ "repeat": { "every": "week", "interval": 3 } }),
        json!({ "repeat": { "every": "day", "on": "day" } }),
    ] {
        person.put(&path, with(rule.clone(), change)).await.is("400 invalid_body");
    }
    person.put(&path, rule).await.is("200");
    friend.delete(format!("/api/notes/{note}/shares/{}", person.id)).await.is("204");
    assert_eq!(person.get("/api/reminders").await.json()["reminders"], json!([]));
}
