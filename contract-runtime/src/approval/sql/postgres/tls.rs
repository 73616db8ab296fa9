//! TLS that trusts one authority and no other.

use std::{env, fs, path::PathBuf, sync::Arc};

use tokio_rustls::rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    },
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
};

use crate::approval::sql::common::Failure;

pub(super) enum Pem {
    File(PathBuf),
    /// sqlx lets a variable hold the text itself.
    Text(String),
}

impl Pem {
    pub(super) fn named(value: String) -> Self {
        if value.trim_start().starts_with("-----BEGIN") {
            Self::Text(value)
        } else {
            Self::File(value.into())
        }
    }

    /// The file that libpq would find by itself.
    pub(super) fn usual(name: &str) -> Option<Self> {
        let folder = if cfg!(windows) {
            PathBuf::from(env::var_os("APPDATA")?).join("postgresql")
        } else {
            env::home_dir()?.join(".postgresql")
        };
        let file = folder.join(name);
        file.exists().then_some(Self::File(file))
    }

    /// At least one item.
    fn read<T: PemObject>(&self, parameter: &str) -> Result<Vec<T>, Failure> {
        let bytes = match self {
            Self::File(path) => fs::read(path)
                .map_err(|error| Failure::new(format!("`{parameter}` cannot be read: {error}")))?,
            Self::Text(text) => text.clone().into_bytes(),
        };
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        match T::pem_slice_iter(bytes).collect::<Result<Vec<T>, _>>() {
            Ok(items) if !items.is_empty() => Ok(items),
            _ => Err(Failure::new(format!("`{parameter}` does not hold what it should, in the PEM format"))),
        }
    }
}

pub(super) struct Authority {
    pub(super) root: Pem,
    pub(super) revoked: Option<Pem>,
    pub(super) checks_name: bool,
    /// The client's own.
    pub(super) certificate: Option<Pem>,
    pub(super) key: Option<Pem>,
}

impl Authority {
    /// Reads the files anew, so that they can be renewed while the process runs.
    pub(super) fn config(&self) -> Result<ClientConfig, Failure> {
        let (provider, mut roots) = (Arc::new(aws_lc_rs::default_provider()), RootCertStore::empty());
        for root in self.root.read("sslrootcert")? {
            roots.add(root).map_err(Failure::new)?;
        }
        let mut chain = WebPkiServerVerifier::builder_with_provider(roots.into(), Arc::clone(&provider));
        if let Some(revoked) = &self.revoked {
            chain = chain.with_crls(revoked.read("sslcrl")?);
        }
        let verifier =
            Verifier { chain: chain.build().map_err(Failure::new)?, checks_name: self.checks_name };
        let config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(Failure::new)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        match (&self.certificate, &self.key) {
            (None, None) => Ok(config.with_no_client_auth()),
            (Some(certificate), Some(key)) => {
                let key = key.read::<PrivateKeyDer<'_>>("sslkey")?.swap_remove(0);
                config.with_client_auth_cert(certificate.read("sslcert")?, key).map_err(Failure::new)
            }
            _ => Err(Failure::new("`sslcert` and `sslkey` must be given together")),
        }
    }
}

#[derive(Debug)]
struct Verifier {
    chain: Arc<WebPkiServerVerifier>,
    checks_name: bool,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.chain.verify_server_cert(certificate, intermediates, name, ocsp, now) {
            // The name is checked last, so the chain is good.
            Err(Error::InvalidCertificate(
                CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. },
            )) if !self.checks_name => Ok(ServerCertVerified::assertion()),
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chain.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chain.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chain.supported_verify_schemes()
    }
}
