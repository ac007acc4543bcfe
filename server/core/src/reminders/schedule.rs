//! The days and moments at which a rule rings.

use jiff::ToSpan;
use jiff::civil::{Date, Time, Weekday};
use jiff::tz::TimeZone;
use knotwork_model::error::{Code, Refusal};
use knotwork_model::reminders::{Every, MonthlyOn, Repeat, Rule};
use knotwork_model::time::Timestamp;

pub(super) struct Schedule {
    first: Date,
    time: Time,
    repeat: Option<Repeat>,
    zone: TimeZone,
}

impl Schedule {
    pub fn new(rule: &Rule, zone: TimeZone) -> Result<Self, Refusal> {
        let invalid = |message: &str| Code::InvalidBody.because(message);
        let first = Date::strptime("%Y-%m-%d", &rule.date)
            .ok()
            .filter(|date| (1970..3000).contains(&date.year()));
        let first = first.ok_or_else(|| invalid("date must be a day, as YYYY-MM-DD."))?;
        let time = Time::strptime("%H:%M", &rule.time)
            .map_err(|_| invalid("time must be HH:MM, on the 24-hour clock."))?;
        let repeat = rule.repeat.flatten();
        let fits = |Repeat { every, interval, on }| {
            interval.is_none_or(|weeks| every == Every::Week && (1..=2).contains(&weeks))
                && (on.is_none() || every == Every::Month)
        };
        if !repeat.is_none_or(fits) {
            return Err(invalid(
                "interval is 1 or 2 and goes with every week; on goes with every month.",
            ));
        }
        Ok(Self { first, time, repeat, zone })
    }

    /// A time that the clocks skip rings as much later as they jumped, and one that comes twice
    /// rings the first time.
    pub fn moment(&self, day: Date) -> Timestamp {
        Timestamp(
            self.zone
                .to_timestamp(day.to_datetime(self.time))
                .map_or(i64::MAX, |moment| moment.as_millisecond()),
        )
    }

    /// The day on which a new reminder first rings. A single one in the past is due at once.
    pub fn opening(&self, now: Timestamp) -> Date {
        self.after(now).unwrap_or(self.first)
    }

    /// The first day whose moment is later than `now`.
    pub fn after(&self, now: Timestamp) -> Option<Date> {
        let days = (0..).map_while(|count| self.nth(count));
        let is_workday = |day: &Date| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday);
        let skips_weekends = self.repeat.is_some_and(|repeat| repeat.every == Every::Weekday);
        days.filter(|day| *day >= self.first && (!skips_weekends || is_workday(day)))
            .find(|&day| self.moment(day) > now)
    }

    /// Each is counted from the first, so that a short month does not pull the later ones back.
    fn nth(&self, count: i64) -> Option<Date> {
        let Some(Repeat { every, interval, on }) = self.repeat else {
            return (count == 0).then_some(self.first);
        };
        let span = match every {
            Every::Day | Every::Weekday => count.days(),
            Every::Week => (count * i64::from(interval.unwrap_or(1))).weeks(),
            Every::Month => count.months(),
            Every::Year => count.years(),
        };
        let day = self.first.checked_add(span).ok()?;
        match on {
            None | Some(MonthlyOn::Day) => Some(day),
            Some(MonthlyOn::LastDay) => Some(day.last_of_month()),
            Some(MonthlyOn::Weekday) => {
                let nth = (self.first.day() - 1) / 7 + 1;
                day.nth_weekday_of_month(if nth == 5 { -1 } else { nth }, self.first.weekday()).ok()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(zone: &str, date: &str, time: &str, repeat: serde_json::Value, expected: [&str; 3]) {
        let rule = serde_json::from_value(json!({ "date": date, "time": time, "repeat": repeat }))
            .unwrap();
        let schedule = Schedule::new(&rule, TimeZone::get(zone).unwrap()).unwrap();
        let next = |now: &Timestamp| schedule.after(*now).map(|day| schedule.moment(day));
        let rings = std::iter::successors(next(&Timestamp(0)), next).take(3);
        assert_eq!(
            Vec::from_iter(rings.map(|moment| moment.to_string()[..16].to_owned())),
            expected
        );
    }

    #[test]
    fn a_reminder_keeps_its_local_time_when_the_clocks_change() {
        let daily = || json!({ "every": "day" });
        check(
            "America/New_York",
            "2030-03-09",
            "09:00",
            daily(),
            ["2030-03-09T14:00", "2030-03-10T13:00", "2030-03-11T13:00"],
        );
        check(
            "America/New_York",
            "2030-03-09",
            "02:30",
            daily(),
            ["2030-03-09T07:30", "2030-03-10T07:30", "2030-03-11T06:30"],
        );
        check(
            "America/New_York",
            "2030-11-02",
            "01:30",
            daily(),
            ["2030-11-02T05:30", "2030-11-03T05:30", "2030-11-04T06:30"],
        );
    }

    #[test]
    fn short_months_and_leap_years_do_not_shift_later_days() {
        let month = |on| json!({ "every": "month", "on": on });
        check(
            "UTC",
            "2030-01-31",
            "09:00",
            month("day"),
            ["2030-01-31T09:00", "2030-02-28T09:00", "2030-03-31T09:00"],
        );
        check(
            "UTC",
            "2032-01-15",
            "09:00",
            month("last_day"),
            ["2032-01-31T09:00", "2032-02-29T09:00", "2032-03-31T09:00"],
        );
        check(
            "UTC",
            "2030-01-08",
            "09:00",
            month("weekday"),
            ["2030-01-08T09:00", "2030-02-12T09:00", "2030-03-12T09:00"],
        );
        check(
            "UTC",
            "2030-01-29",
            "09:00",
            month("weekday"),
            ["2030-01-29T09:00", "2030-02-26T09:00", "2030-03-26T09:00"],
        );
        check(
            "UTC",
            "2028-02-29",
            "09:00",
            json!({ "every": "year" }),
            ["2028-02-29T09:00", "2029-02-28T09:00", "2030-02-28T09:00"],
        );
    }

    #[test]
    fn weekdays_skip_the_weekend_and_weeks_can_alternate() {
        check(
            "UTC",
            "2030-01-04",
            "09:00",
            json!({ "every": "weekday" }),
            ["2030-01-04T09:00", "2030-01-07T09:00", "2030-01-08T09:00"],
        );
        let fortnightly = json!({ "every": "week", "interval": 2 });
        check(
            "Asia/Taipei",
            "2030-01-04",
            "07:00",
            fortnightly,
            ["2030-01-03T23:00", "2030-01-17T23:00", "2030-01-31T23:00"],
        );
    }
}
