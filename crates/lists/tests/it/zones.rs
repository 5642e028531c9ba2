//! Days in a time zone, where they are not 24 hours from midnight.

use crewlist_lists::{Time, Zone};

#[test]
fn a_day_starts_at_its_first_moment() {
    for (zone, day, start, clock) in [
        ("Asia/Kathmandu", "2025-06-01", "2025-05-31T18:15:00Z", "00:00"),
        ("Europe/Berlin", "2025-03-30", "2025-03-29T23:00:00Z", "00:00"),
        ("Europe/Berlin", "2025-03-31", "2025-03-30T22:00:00Z", "00:00"),
        // Midnight is skipped in the one, and comes twice in the other.
        ("America/Santiago", "2025-09-07", "2025-09-07T04:00:00Z", "01:00"),
        ("America/Havana", "2025-11-02", "2025-11-02T04:00:00Z", "00:00"),
    ] {
        let (zone, start) = (Zone::named(zone).unwrap(), start.parse::<Time>().unwrap());
        assert_eq!(zone.start_of(day.parse().unwrap()), start, "{}", zone.name());
        assert_eq!(zone.local(start).format("%F %R").to_string(), format!("{day} {clock}"));
    }
}

#[test]
fn every_name_on_offer_is_a_zone_of_that_name() {
    let names = Zone::names();
    assert!(names.len() > 400);
    for name in names {
        assert_eq!(Zone::named(&name).unwrap().name(), name);
    }
}
