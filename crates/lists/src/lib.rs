//! The rules of the lists: keys, versions, readiness, claims, questions and news.
