//! What PostgreSQL's planner knows of the tables.

use crate::support::*;

#[tokio::test]
async fn postgres_measures_a_table_each_time_that_it_doubles() {
    let site = Site::on_postgres().await;
    site.sql("CREATE TABLE growing (n BIGINT) WITH (autovacuum_enabled = off)").await;
    for (added, measured) in [(5000, 5000), (1000, 5000), (9000, 15_000)] {
        site.sql(&format!("INSERT INTO growing SELECT generate_series(1, {added})")).await;
        knotwork_core::jobs::measure_tables(&site.core).await;
        let known = format!("oid = to_regclass('growing') AND reltuples = {measured}");
        assert_eq!(site.sql(&format!("SELECT 1 FROM pg_class WHERE {known}")).await, 1, "{added}");
    }
}
