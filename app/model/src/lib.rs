//! Ids, request and response types, permission rules, limits and error codes.
