//! What every provider needs between itself and its cloud's API.
//!
//! Nothing here knows a cloud. A provider hands in its own rate limits, the meaning of its errors and its
//! credentials, through small traits and closures.
//!
//! Thousands of calls may be waiting their turn at once, so the futures here hold references and counters, and
//! never a request or a reply.

pub mod batch;
pub mod http;
pub mod pacing;
pub mod paging;
pub mod retry;
