//! The protocol: listing the tools, running calls side by side, their progress and their cancellation.

use super::call::{Ending, Startup, Step, ToolCall};
use super::lines;
use super::tools::{self, Name};
use crate::error::{Context, Kind, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use std::sync::{Arc, OnceLock};
use tokio::sync::{SetOnce, watch};

/// Any size works. This is that of a system's pipe.
const PIPE_SIZE: usize = 64 << 10;

pub async fn run(startup: Startup) -> Result<()> {
    let failed = "cannot serve the client";
    let closed = Arc::new(SetOnce::new());
    let (stdin, stdout) = rmcp::transport::io::stdio_pipes();
    let (to_mend, mended) = tokio::io::duplex(PIPE_SIZE);
    let server = Server { startup: Arc::new(startup), closed: closed.clone() };
    tokio::spawn(async move {
        lines::pass_on(stdin, to_mend).await;
        // The SDK itself would let the calls run on, and spend, for some seconds.
        closed.set(()).ok()
    });
    match server.serve(AsyncRwTransport::new_server(mended, stdout)).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        started => started.context(Kind::Io, failed)?.waiting().await.map(drop).context(Kind::Io, failed),
    }
}

struct Server {
    startup: Arc<Startup>,
    /// Set once stdin has closed.
    closed: Arc<SetOnce<()>>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("qq", env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::definitions()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let name = Name::parse(&request.name).map_err(|error| ErrorData::invalid_params(error.message, None))?;
        let ending = Arc::new(OnceLock::new());
        let (sender, steps) = watch::channel(None);
        let call = ToolCall::new(self.startup.clone(), ending.clone(), sender);
        let arguments = request.arguments.unwrap_or_default();
        let mut work = tokio::task::spawn_blocking(move || name.run(&call, arguments).into_result());
        let finished = tokio::select! {
            finished = &mut work => finished,
            () = self.attend(&context, steps) => {
                let _ = ending.set(Ending::Cancelled);
                work.await
            }
        };
        finished.map(Into::into).map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

impl Server {
    /// Passes a call's progress on, and returns when nobody wants its result any more.
    async fn attend(&self, context: &RequestContext<RoleServer>, steps: watch::Receiver<Option<Step>>) {
        let report = async {
            report_progress(context, steps).await;
            std::future::pending().await
        };
        tokio::select! {
            () = report => {}
            () = context.ct.cancelled() => {}
            _ = self.closed.wait() => {}
        }
    }
}

/// A slow client gets only the newest step, and never holds the work up.
async fn report_progress(context: &RequestContext<RoleServer>, mut steps: watch::Receiver<Option<Step>>) {
    let Some(token) = context.meta.get_progress_token() else { return };
    while steps.changed().await.is_ok() {
        let Some(step) = steps.borrow_and_update().clone() else { continue };
        let mut notice = ProgressNotificationParam::new(token.clone(), step.done as f64).with_message(step.message);
        notice.total = step.total.map(|total| total as f64);
        let _ = context.peer.notify_progress(notice).await;
    }
}
