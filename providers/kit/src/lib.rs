//! What providers share.
