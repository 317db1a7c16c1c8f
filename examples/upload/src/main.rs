//! Serves the handler on a loopback port: the one given, or else any that is free.
#![forbid(unsafe_code)]

use pdfbound::{Gate, Settings};
use pdfbound_upload_example::{check, router};
use std::{net::Ipv4Addr, sync::Arc};

const MAX_BODY: usize = 32 << 20;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let port = std::env::args().nth(1).map_or(Ok(0), |port| port.parse())?;
    let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    println!("POST a PDF to http://{}/upload", listener.local_addr()?);
    let app = router(Gate::new(Settings::default()), MAX_BODY, Arc::new(check));
    Ok(axum::serve(listener, app).await?)
}
