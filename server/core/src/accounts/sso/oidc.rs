//! The protocol: discovery, the authorisation request, and the checks on what comes back.

use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, ensure};
use knotwork_model::accounts::sso::{Discovery, Warning};
use knotwork_model::error::Code;
use knotwork_model::time::SECOND;
use openidconnect::core::*;
use openidconnect::*;
use serde::{Deserialize, Serialize};
use url::Url;

use super::identities::Subject;
use super::service::Service;
use super::transport::Transport;
use crate::{Core, Result};

/// For all the requests of one step together.
const PATIENCE: Duration = SECOND.saturating_mul(15);

/// A provider, as its discovery document describes it.
pub(super) struct Issuer(CoreProviderMetadata);

/// The random values that tie a callback to the browser that started the sign-in.
#[derive(Serialize, Deserialize)]
pub(super) struct Challenge {
    pub state: String,
    nonce: String,
    verifier: String,
}

pub(super) struct Claims {
    pub subject: Subject,
    pub email: Option<String>,
    pub name: Option<String>,
    pub username: Option<String>,
    /// Entra's sign-in name, which looks like an email address.
    pub upn: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Extra {
    upn: Option<String>,
}

impl AdditionalClaims for Extra {}

type Token =
    IdToken<Extra, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm>;
type Relying = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

impl Challenge {
    pub fn new(core: &Core) -> Self {
        Self { state: core.world.token(), nonce: core.world.token(), verifier: core.world.token() }
    }
}

impl Issuer {
    pub async fn of(core: &Core, service: &Service) -> Result<Self> {
        let issuer =
            Self::discover(core, &service.issuer_url, service.back_channel_url.as_deref()).await?;
        service.record_issuer(core, issuer.name()).await?;
        Ok(issuer)
    }

    pub async fn discover(core: &Core, issuer: &str, back_channel: Option<&str>) -> Result<Self> {
        let fetched = fetch_metadata(core, issuer, back_channel).await.map_err(|error| {
            tracing::warn!(issuer, "discovery failed: {error:#}");
            Code::OidcDiscoveryFailed.because(format!("Discovery failed: {error}."))
        });
        Ok(Self(fetched?))
    }

    pub fn name(&self) -> &str {
        self.0.issuer()
    }

    pub fn report(&self) -> Discovery {
        let warnings = [
            self.name().starts_with("http:").then_some(Warning::InsecureIssuer),
            (!self.takes_posted_secret()).then_some(Warning::ClientSecretPostNotAdvertised),
        ];
        Discovery {
            issuer: self.name().to_owned(),
            warnings: warnings.into_iter().flatten().collect(),
        }
    }

    pub fn client(self, core: &Core, service: &Service) -> Option<Registration> {
        let auth_type =
            if self.takes_posted_secret() { AuthType::RequestBody } else { AuthType::BasicAuth };
        Some(Registration {
            id: ClientId::new(service.client_id.clone()?),
            secret: ClientSecret::new(service.secret(core)?),
            callback: RedirectUrl::new(service.callback_url(core)).ok()?,
            auth_type,
            metadata: self.0,
        })
    }

    fn takes_posted_secret(&self) -> bool {
        let methods = self.0.token_endpoint_auth_methods_supported();
        methods.is_some_and(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretPost))
    }
}

/// This site, as a client of one provider.
pub(super) struct Registration {
    metadata: CoreProviderMetadata,
    id: ClientId,
    secret: ClientSecret,
    callback: RedirectUrl,
    auth_type: AuthType,
}

impl Registration {
    pub fn authorization_url(&self, challenge: &Challenge) -> String {
        let (state, nonce) =
            (CsrfToken::new(challenge.state.clone()), Nonce::new(challenge.nonce.clone()));
        let verifier = PkceCodeVerifier::new(challenge.verifier.clone());
        let client = self.client(self.metadata.clone());
        // No other scope is asked for: Google refuses those that it does not know.
        let request = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
            .add_scopes(["email", "profile"].map(|scope| Scope::new(scope.to_owned())))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&verifier));
        request.url().0.into()
    }

    pub async fn redeem(&self, core: &Core, code: String, challenge: &Challenge) -> Result<Claims> {
        let exchanged = tokio::time::timeout(PATIENCE, self.exchange(core, code, challenge)).await;
        Ok(exchanged.context("no answer").flatten().map_err(|error| {
            tracing::warn!(issuer = self.metadata.issuer().as_str(), "a sign-in failed: {error:#}");
            Code::OidcExchangeFailed
        })?)
    }

    async fn exchange(
        &self,
        core: &Core,
        code: String,
        challenge: &Challenge,
    ) -> anyhow::Result<Claims> {
        let http = Transport(core.http()?);
        // The keys are fetched for each sign-in, so a provider can replace them at any time.
        let keys = CoreJsonWebKeySet::fetch_async(self.metadata.jwks_uri(), &http).await?;
        let client = self.client(self.metadata.clone().set_jwks(keys));
        let tokens = client
            .exchange_code(AuthorizationCode::new(code))?
            .set_pkce_verifier(PkceCodeVerifier::new(challenge.verifier.clone()))
            .request_async(&http)
            .await?;
        let token: Token = tokens.id_token().context("no ID token")?.to_string().parse()?;
        let now = UNIX_EPOCH + Duration::from_millis(core.now().0 as u64);
        let verifier = client
            .id_token_verifier()
            .set_time_fn(move || now.into())
            .set_other_audience_verifier_fn(|_| true);
        let token = token.into_claims(&verifier, &Nonce::new(challenge.nonce.clone()))?;
        let is_ours = token
            .authorized_party()
            .map_or(token.audiences().len() == 1, |party| *party == self.id);
        ensure!(is_ours, "the ID token was issued to another client");

        macro_rules! claims {
            ($source:ident) => {
                Claims {
                    subject: Subject {
                        issuer: token.issuer().to_string(),
                        id: token.subject().to_string(),
                    },
                    email: $source.email().map(|email| email.to_string()),
                    name: $source
                        .name()
                        .and_then(|name| name.get(None))
                        .map(|name| name.to_string()),
                    username: $source.preferred_username().map(|name| name.to_string()),
                    upn: $source.additional_claims().upn.clone(),
                }
            };
        }
        let claims = claims!(token);
        // Some providers keep the profile out of the token.
        let profile =
            client.user_info(tokens.access_token().clone(), Some(token.subject().clone()));
        let Some(profile) = profile.ok().filter(|_| claims.email.is_none()) else {
            return Ok(claims);
        };
        let profile: Result<UserInfoClaims<Extra, CoreGenderClaim>, _> =
            profile.request_async(&http).await;
        let Ok(profile) = profile.inspect_err(|error| tracing::warn!("no user info: {error}"))
        else {
            return Ok(claims);
        };
        let more = claims!(profile);
        Ok(Claims {
            name: claims.name.or(more.name),
            username: claims.username.or(more.username),
            upn: claims.upn.or(more.upn),
            ..more
        })
    }

    fn client(&self, metadata: CoreProviderMetadata) -> Relying {
        CoreClient::from_provider_metadata(metadata, self.id.clone(), Some(self.secret.clone()))
            .set_redirect_uri(self.callback.clone())
            .set_auth_type(self.auth_type.clone())
    }
}

/// The outermost message of an error is shown to the admin, so it quotes no response.
async fn fetch_metadata(
    core: &Core,
    issuer: &str,
    back_channel: Option<&str>,
) -> anyhow::Result<CoreProviderMetadata> {
    let public = Url::parse(issuer)?;
    let internal = back_channel.map_or(Ok(public.clone()), Url::parse)?;
    let inward = |url: &Url| rehost(url, &public, &internal);
    let stem = |url: &Url| url.as_str().trim_end_matches('/').to_owned();
    let address = format!("{}/.well-known/openid-configuration", stem(&inward(&public)));
    let response = core.http()?.get(address).timeout(PATIENCE).send().await;
    let response = response.context("the provider cannot be reached")?;
    ensure!(
        response.status().is_success(),
        "the provider answered with status {}",
        response.status().as_u16()
    );
    let found: CoreProviderMetadata =
        response.json().await.context("the answer is not a discovery document")?;
    // A final slash is easily mistyped. From here on, only the provider's own spelling passes.
    ensure!(
        stem(found.issuer().url()) == stem(&public),
        "the provider calls itself {}",
        found.issuer().as_str()
    );
    let authorization = rehost(found.authorization_endpoint().url(), &internal, &public);
    ensure!(
        matches!(authorization.scheme(), "http" | "https"),
        "its sign-in page is not a web address"
    );
    let token = found.token_endpoint().context("the provider has no token endpoint")?;
    let user_info = found.userinfo_endpoint().map(|url| UserInfoUrl::from_url(inward(url.url())));
    let (token, keys) = (inward(token.url()), inward(found.jwks_uri().url()));
    Ok(found
        .set_authorization_endpoint(AuthUrl::from_url(authorization))
        .set_token_endpoint(Some(TokenUrl::from_url(token)))
        .set_jwks_uri(JsonWebKeySetUrl::from_url(keys))
        .set_userinfo_endpoint(user_info))
}

/// Moves a URL to the origin of `to`, if it is at that of `from`.
fn rehost(url: &Url, from: &Url, to: &Url) -> Url {
    let moved =
        format!("{}{}", to.origin().ascii_serialization(), &url[url::Position::BeforePath..]);
    moved.parse().ok().filter(|_| url.origin() == from.origin()).unwrap_or_else(|| url.clone())
}
