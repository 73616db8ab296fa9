//! The same tools under rmcp's own `#[tool]`.

use rmcp::{
    Json, ServerHandler,
    handler::server::{tool::ToolRouter, wrapper::Parameters},
    tool, tool_handler, tool_router,
};

use crate::tools::{
    Arguments, Basket, Document, Listing, Order, OwnOrder, Page, Quote, Size, SlowOrder, Status,
};

/// An rmcp server. It stores its router, which rmcp would otherwise build for each call.
#[derive(Debug, Clone)]
pub struct RmcpServer {
    /// The tools.
    pub router: ToolRouter<Self>,
}

impl Default for RmcpServer {
    fn default() -> Self {
        Self { router: Self::tool_router() }
    }
}

#[tool_router]
impl RmcpServer {
    #[tool]
    async fn status(&self, Parameters(arguments): Parameters<Order>) -> Json<Status> {
        Json(arguments.call().await)
    }

    #[tool]
    async fn own_status(&self, Parameters(arguments): Parameters<OwnOrder>) -> Json<Status> {
        Json(arguments.call().await)
    }

    #[tool]
    async fn slow_status(&self, Parameters(arguments): Parameters<SlowOrder>) -> Json<Status> {
        Json(arguments.call().await)
    }

    #[tool]
    async fn quote(&self, Parameters(arguments): Parameters<Basket>) -> Json<Quote> {
        Json(arguments.call().await)
    }

    #[tool]
    async fn measure(&self, Parameters(arguments): Parameters<Document>) -> Json<Size> {
        Json(arguments.call().await)
    }

    #[tool]
    async fn list(&self, Parameters(arguments): Parameters<Listing>) -> Json<Page> {
        Json(arguments.call().await)
    }
}

#[tool_handler(router = self.router)]
impl ServerHandler for RmcpServer {}
