//! Setting up, joining and signing in.

pub mod linking;
pub mod passwords;
mod services;

use knotwork_model::accounts::*;
use knotwork_model::endpoints::*;
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

pub use self::passwords::{NewPasswordField, PasswordForm};
use self::services::ServiceLinks;
pub use self::services::{ReturnedError, ServiceIcon};
use crate::components::{Field, Form, Icon, Logo, Remote, Title};
use crate::language::LanguageSelect;
use crate::{api, browser};

#[component]
pub fn LogInPage() -> impl IntoView {
    let config = expect_context::<RwSignal<SiteConfig>>().get_untracked();
    let (email, password, next) =
        (RwSignal::default(), RwSignal::default(), StoredValue::new(next_page()));
    let submit = move || async move {
        api::send(
            LogIn,
            Credentials { email: email.get_untracked(), password: password.get_untracked() },
        )
        .await?;
        browser::load_page(&next.get_value());
        Ok(())
    };
    let (takes_passwords, has_services) =
        (config.password_login.enabled, !config.providers.is_empty());
    let register = (config.registration.enabled && takes_passwords)
        .then(|| view! { <a href="/register">{tr!(app.entry.register)}</a> });
    view! {
        <Card title=tr!(app.entry.sign_in)>
            {config.setup_required.then(|| view! { <p class="notice">{tr!(app.entry.not_set_up)}</p> })}
            <ReturnedError name="error" />
            <ServiceLinks providers=config.providers />
            {(takes_passwords && has_services).then(|| view! { <p class="or">{tr!(access.or)}</p> })}
            {takes_passwords.then(|| view! {
                <Form action=tr!(app.entry.sign_in) submit>
                    <Field label=tr!(app.email) kind="email" autocomplete="username" value=email />
                    <Field label=tr!(app.password) kind="password" autocomplete="current-password" value=password />
                </Form>
            })}
            {register}
        </Card>
    }
}

#[component]
pub fn SetUpPage() -> impl IntoView {
    view! {
        <Card title=tr!(app.entry.set_up)>
            <p class="muted">{tr!(app.entry.set_up_hint)}</p>
            <AccountForm way=Way::SetUp />
        </Card>
    }
}

#[component]
pub fn RegisterPage() -> impl IntoView {
    let SiteConfig { mut providers, registration, password_login, .. } =
        expect_context::<RwSignal<SiteConfig>>().get_untracked();
    providers.retain(|provider| registration.provider_ids.contains(&provider.id));
    let is_open = registration.enabled && password_login.enabled;
    // The token is in the fragment, which the server never sees.
    let way = Remote::new(move || async move {
        let Some(token) = browser::fragment_value("invite") else {
            return Ok(if is_open { Ok(Way::Open) } else { Err(tr!(app.entry.closed).to_owned()) });
        };
        let inspected = api::send(InspectInvite, LinkToken { token }).await;
        Ok(inspected.map(|_| Way::Invited).map_err(|refusal| refusal.to_string()))
    });
    view! {
        <Card title=tr!(app.entry.register)>
            {way.view(move |way| match way {
                Ok(Way::Open) => view! { <ServiceLinks providers=providers.clone() /><AccountForm way=Way::Open /> }.into_any(),
                Ok(way) => view! { <AccountForm way /> }.into_any(),
                Err(_) if !providers.is_empty() && browser::fragment_value("invite").is_none() => {
                    view! { <ServiceLinks providers=providers.clone() /> }.into_any()
                }
                Err(reason) => view! { <p class="notice" role="alert">{reason}</p> }.into_any(),
            })}
            <a href="/login">{tr!(app.entry.have_account)}</a>
        </Card>
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    SetUp,
    Invited,
    Open,
}

#[component]
fn AccountForm(way: Way) -> impl IntoView {
    let [name, email, password] = [(); 3].map(|()| RwSignal::<String>::default());
    let submit = move || async move {
        let token = browser::fragment_value(if way == Way::SetUp { "token" } else { "invite" });
        let registration = InvitedRegistration {
            token: token.unwrap_or_default(),
            email: email.get_untracked(),
            password: password.get_untracked(),
            display_name: Some(name.get_untracked()),
        };
        match way {
            Way::SetUp => api::send(SetUp, registration).await?,
            Way::Invited => api::send(AcceptInvite, registration).await?,
            Way::Open => api::send(Register, registration.split().1).await?,
        };
        browser::load_page("/");
        Ok(())
    };
    view! {
        <Form action=tr!(app.entry.create_account) submit>
            <Field label=tr!(app.name) autocomplete="name" value=name />
            <Field label=tr!(app.email) kind="email" autocomplete="username" value=email />
            <Field label=tr!(app.password) kind="password" autocomplete="new-password" hint=tr!(app.password_hint) value=password />
        </Form>
    }
}

#[component]
fn Card(title: &'static str, children: Children) -> impl IntoView {
    view! {
        <Title text=title />
        <main class="entry">
            <Logo />
            <div class="entry-card">
                <h1>{title}</h1>
                {children()}
            </div>
            <div class="row muted"><Icon icon=icondata_lu::LuLanguages /><LanguageSelect /></div>
        </main>
    }
}

fn next_page() -> String {
    sso::next_page(use_query_map().read_untracked().get("next").as_deref()).to_owned()
}
