//! A table as lines of JSON: first its columns' names, then an array for each row.

use std::io::{BufRead, Write};

use anyhow::{Context, Result, ensure};
use base64::prelude::*;
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Column, Row, ValueRef};

use crate::db::{Conn, Query};

/// Both stay well within what one statement can carry.
const BATCH_CELLS: usize = 2000;
const BATCH_BYTES: usize = 4 << 20;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Bytes { base64: String },
}

pub(super) async fn dump(snapshot: &mut Conn, table: &str, out: &mut impl Write) -> Result<()> {
    let Conn::Transaction(snapshot) = snapshot else { anyhow::bail!("a backup needs a snapshot") };
    let mut rows =
        sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch(&mut **snapshot);
    let mut is_first = true;
    while let Some(row) = rows.try_next().await? {
        if std::mem::take(&mut is_first) {
            write_line(out, &Vec::from_iter(row.columns().iter().map(Column::name)))?;
        }
        write_line(
            out,
            &(0..row.len()).map(|index| cell(&row, index)).collect::<Result<Vec<_>>>()?,
        )?;
    }
    Ok(())
}

pub(super) async fn load(tx: &mut Conn, table: &str, input: impl BufRead) -> Result<()> {
    let mut lines = input.lines().peekable();
    let Some(head) = lines.next() else { return Ok(()) };
    let columns: Vec<String> = serde_json::from_str(&head?)?;
    let is_name =
        |name: &String| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    ensure!(columns.iter().all(is_name), "a column has a strange name");
    while lines.peek().is_some() {
        let mut insertion =
            sql!("INSERT INTO {table} (").then(&columns.join(", ")).then(") VALUES ");
        let (mut cells, mut bytes) = (0, 0);
        while let Some(line) = lines.next_if(|_| cells < BATCH_CELLS && bytes < BATCH_BYTES) {
            let line = line?;
            insertion = append_row(
                insertion.then(if cells == 0 { "" } else { ", " }),
                serde_json::from_str(&line)?,
            )?;
            (cells, bytes) = (cells + columns.len(), bytes + line.len());
        }
        insertion.run(tx).await?;
    }
    Ok(())
}

fn append_row(mut query: Query, row: Vec<Cell>) -> Result<Query> {
    for (index, cell) in row.into_iter().enumerate() {
        query = query.then(if index == 0 { "(" } else { ", " });
        query = match cell {
            // As a parameter it would need the column's type.
            Cell::Null => query.then("NULL"),
            Cell::Integer(number) => query.value(&number),
            Cell::Text(text) => query.value(&text),
            Cell::Bytes { base64 } => query.value(&BASE64_STANDARD.decode(base64)?),
        };
    }
    Ok(query.then(")"))
}

fn cell(row: &AnyRow, index: usize) -> Result<Cell> {
    if row.try_get_raw(index)?.is_null() {
        return Ok(Cell::Null);
    }
    let bytes = |bytes: Vec<u8>| Cell::Bytes { base64: BASE64_STANDARD.encode(bytes) };
    let read =
        row.try_get(index).map(Cell::Text).or_else(|_| row.try_get(index).map(Cell::Integer));
    read.or_else(|_| row.try_get(index).map(bytes))
        .context("a column has a type that backups do not know")
}

fn write_line(out: &mut impl Write, line: &impl Serialize) -> Result<()> {
    Ok(out.write_all((serde_json::to_string(line)? + "\n").as_bytes())?)
}
