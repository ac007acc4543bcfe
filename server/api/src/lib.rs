//! HTTP and WebSocket adapters over the core.
