//! One person's IndexedDB database, as bytes under text keys.
//!
//! A browser may refuse storage. Reads are then empty, and the app works as it does online.

use std::cell::{Cell, RefCell};

use futures::channel::oneshot;
use js_sys::{Array, Uint8Array};
use knotwork_model::id::UserId;
use wasm_bindgen::prelude::*;
use web_sys::EventTarget;

use crate::browser::{self, listen};

/// The preference that names whose database the app opens with no network.
const PERSON: &str = "person";
const STORE: &str = "records";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = indexedDB, js_name = open)]
    fn open_database(name: &str) -> Result<Request, JsValue>;
    #[wasm_bindgen(js_namespace = IDBKeyRange)]
    fn bound(lower: &str, upper: &str) -> JsValue;

    #[wasm_bindgen(extends = EventTarget)]
    #[derive(Clone)]
    type Request;
    #[wasm_bindgen(method, getter)]
    fn result(this: &Request) -> JsValue;

    #[derive(Clone)]
    pub(super) type Database;
    #[wasm_bindgen(method, js_name = createObjectStore)]
    fn create_store(this: &Database, name: &str);
    #[wasm_bindgen(method, catch)]
    fn transaction(this: &Database, store: &str, mode: &str) -> Result<Transaction, JsValue>;

    type Transaction;
    #[wasm_bindgen(method, js_name = objectStore)]
    fn store(this: &Transaction, name: &str) -> Store;
    #[wasm_bindgen(method)]
    fn commit(this: &Transaction);

    type Store;
    #[wasm_bindgen(method)]
    fn put(this: &Store, value: &Uint8Array, key: &str);
    #[wasm_bindgen(method)]
    fn delete(this: &Store, key_or_range: &JsValue);
    #[wasm_bindgen(method, js_name = getAllKeys)]
    fn keys(this: &Store, range: &JsValue) -> Request;
    #[wasm_bindgen(method, js_name = getAll)]
    fn values(this: &Store, range: &JsValue) -> Request;
}

thread_local! {
    static OWNER: Cell<Option<UserId>> = const { Cell::new(None) };
    static OPEN: RefCell<Option<Database>> = const { RefCell::new(None) };
}

/// Call before anything else. With `None`, it is whoever last used this browser and has not signed out.
pub(super) fn belong_to(person: Option<UserId>) {
    person.inspect(|id| browser::remember(PERSON, &id.to_string()));
    OWNER.set(person.or_else(remembered));
}

pub(super) async fn keys(prefix: &str) -> Vec<String> {
    let read = async { finish(begin().await?.keys(&starting(prefix))).await };
    read.await
        .iter()
        .flat_map(|keys| Array::from(keys).to_vec())
        .flat_map(|key| key.as_string())
        .collect()
}

/// In the order of their keys.
pub(super) async fn records(prefix: &str) -> Vec<(String, Vec<u8>)> {
    let read = async {
        let (store, range) = (begin().await?, starting(prefix));
        let (keys, values) = (store.keys(&range), finish(store.values(&range)).await?);
        let values =
            Array::from(&values).to_vec().into_iter().map(|value| Uint8Array::new(&value).to_vec());
        Some(
            Array::from(&keys.result())
                .iter()
                .flat_map(|key| key.as_string())
                .zip(values)
                .collect(),
        )
    };
    read.await.unwrap_or_default()
}

/// Removes every key that starts with one of `prefixes`, then adds `records`, all or nothing. It
/// waits for nothing, so it works while a page is closing; `open` or a read comes first.
pub(super) fn write(prefixes: &[String], records: &[(String, &[u8])]) {
    // Another tab may have signed out, and this one must not fill the store again.
    let database =
        OPEN.with_borrow(Clone::clone).filter(|_| remembered().is_some() || records.is_empty());
    let Some(Ok(transaction)) = database.map(|database| database.transaction(STORE, "readwrite"))
    else {
        return;
    };
    let store = transaction.store(STORE);
    prefixes.iter().for_each(|prefix| store.delete(&starting(prefix)));
    records.iter().for_each(|(key, bytes)| store.put(&Uint8Array::from(*bytes), key));
    transaction.commit();
}

pub(super) async fn clear() {
    open().await;
    browser::remember(PERSON, "");
    write(&[String::new()], &[]);
    // A read queues behind the write, so the page is not left before it is done.
    keys("").await;
}

fn remembered() -> Option<UserId> {
    browser::recall(PERSON)?.parse().ok()
}

fn starting(prefix: &str) -> JsValue {
    bound(prefix, &format!("{prefix}\u{ffff}"))
}

async fn begin() -> Option<Store> {
    Some(open().await?.transaction(STORE, "readonly").ok()?.store(STORE))
}

pub(super) async fn open() -> Option<Database> {
    if OPEN.with_borrow(Option::is_none) {
        let request = open_database(&format!("knotwork.{}", OWNER.get()?)).ok()?;
        let upgraded = request.clone();
        let _upgrade = listen(&request, "upgradeneeded", move |_: JsValue| {
            upgraded.result().unchecked_into::<Database>().create_store(STORE)
        });
        let database = finish(request).await?.unchecked_into();
        OPEN.with_borrow_mut(|open| _ = open.get_or_insert(database));
    }
    OPEN.with_borrow(Clone::clone)
}

async fn finish(request: Request) -> Option<JsValue> {
    let (sender, finished) = oneshot::channel();
    let sender = std::rc::Rc::new(Cell::new(Some(sender)));
    let _listeners = ["success", "error"].map(|event| {
        let sender = sender.clone();
        listen(&request, event, move |_: JsValue| {
            _ = sender.take().map(|sender| sender.send(event))
        })
    });
    (finished.await == Ok("success")).then(|| request.result())
}
