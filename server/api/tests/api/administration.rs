use crate::support::*;

on_both_engines!(
    limits_are_checked_applied_and_logged,
    the_environment_locks_the_note_size,
    rate_budgets_are_per_person_and_refill
);

async fn limits_are_checked_applied_and_logged(site: Site) {
    let set = |set| site.admin.patch("/api/admin/limits", json!({ "set": set }));
    for (bad, message) in [
        (
            json!({ "rateSearch": 100, "rateEdit": 2 }),
            "rateEdit must be a whole number from 3 to 120000.",
        ),
        (json!({ "parseTimeoutMs": 4500 }), "parseTimeoutMs must be a multiple of 1000."),
    ] {
        assert_eq!(set(bad).await.is("400 invalid_body")["error"]["message"], message);
    }
    for bad in [json!({}), json!({ "colour": 1 }), json!({ "rateEdit": 3.5 })] {
        set(bad).await.is("400 invalid_body");
    }
    let limits = set(json!({ "parseTimeoutMs": 5000 })).await.is("200");
    assert_eq!(limits["items"].as_array().unwrap().len(), 17);
    has(
        &limits["items"][4],
        json!({ "key": "parseTimeoutMs", "value": 5000, "source": "admin", "stored": 5000 }),
    );
    has(&limits["items"][5], json!({ "value": 25_000, "source": "auto", "autoValue": 25_000 }));

    let changes =
        &set(json!({ "parseTimeoutMs": null, "rateAi": null })).await.is("200")["changes"];
    assert_eq!(each(changes, "/newEffective"), json!([10_000, 5000]));
    has(
        &changes[0],
        json!({ "key": "parseTimeoutMs", "oldValue": 5000, "newValue": null, "oldEffective": 5000 }),
    );
    assert_eq!(changes[0]["actor"]["email"], "admin@example.com");
}

async fn the_environment_locks_the_note_size(site: Site) {
    site.set_limits(json!({ "noteMaxBytes": 1 << 20 })).await;
    site.sql("INSERT INTO limits VALUES ('uploadMaxBytes', 5)").await;
    let admin = site.restarted(Some(2000)).await.admin;
    let items = &admin.get("/api/admin/limits").await.is("200")["items"];
    has(&items[0], json!({ "source": "default", "stored": 5, "storedIgnored": true }));
    has(&items[1], json!({ "value": 2000, "source": "env", "locked": true, "stored": 1 << 20 }));
    admin
        .patch("/api/admin/limits", json!({ "set": { "noteMaxBytes": null } }))
        .await
        .is("409 limit_locked_by_env");
    let refused = admin
        .post("/api/notes", json!({ "content": "x".repeat(2001) }))
        .await
        .is("413 note_too_large");
    assert_eq!(refused["error"]["limitBytes"], 2000);
    assert_eq!(admin.get("/api/notes").await.is("200"), json!([]));

    let large = site.admin.note("Large", &"x".repeat(3000)).await;
    admin.post(format!("/api/notes/{large}/copy"), json!({})).await.is("413 note_too_large");
}

async fn rate_budgets_are_per_person_and_refill(site: Site) {
    let (other, note) =
        (site.person("other").await, site.admin.create("/api/notes", json!({})).await);
    site.set_limits(json!({ "rateEdit": 3, "rateSearch": 6, "rateContentRead": 12 })).await;
    for (method, path, body, allowance) in [
        ("POST", "/api/notes".to_owned(), json!({ "content": "text" }), 3),
        ("GET", "/api/search?q=text".to_owned(), Value::Null, 6),
        ("GET", format!("/api/notes/{note}/content"), Value::Null, 12),
        ("PATCH", format!("/api/notes/{note}"), json!({ "slug": null }), 10),
        ("PUT", format!("/api/notes/{note}/public-width"), json!({ "width": "wide" }), 60),
        ("GET", "/api/users/suggest?q=ab".to_owned(), Value::Null, 60),
    ] {
        for _ in 0..allowance {
            assert!(site.admin.send(method, &path, body.clone()).await.status < 300, "{path}");
        }
        let refused = site.admin.send(method, &path, body.clone()).await;
        refused.is("429 too_many_requests");
        assert!(refused.header("retry-after").parse::<u32>().unwrap() <= 600);
        assert_ne!(other.send(method, &path, body.clone()).await.status, 429);
        site.advance(10 * MINUTE);
        assert!(site.admin.send(method, &path, body).await.status < 300, "{path}");
    }
}
