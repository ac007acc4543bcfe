//! The HTML forms for what Markdown cannot say: colours, columns and sizes.

use std::ops::RangeInclusive;

use super::{Color, Element};

/// The widths in pixels that an image or a table column may be given.
pub const WIDTHS: RangeInclusive<u32> = 32..=4000;

/// A value that is present, but not in the accepted form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid<'a>(pub &'a str);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Colors {
    pub text: Option<Color>,
    pub background: Option<Color>,
}

impl Colors {
    /// The classes for named colours, which follow the light or dark theme.
    pub fn classes(&self) -> String {
        self.each(" ", |property, color| {
            matches!(color, Color::Named(_)).then(|| format!("{property}-{color}"))
        })
    }

    /// The inline style for exact colours.
    pub fn style(&self) -> String {
        self.each(";", |property, color| {
            matches!(color, Color::Rgb(_)).then(|| format!("{property}:{color}"))
        })
    }

    fn each(&self, separator: &str, write: fn(&str, Color) -> Option<String>) -> String {
        let colors = [("color", self.text), ("background-color", self.background)];
        let written = colors.into_iter().filter_map(|(property, color)| write(property, color?));
        written.collect::<Vec<_>>().join(separator)
    }
}

impl Element<'_> {
    /// The colours set by `data-text-color` and `data-background-color`, or by `style`.
    pub fn colors(&self) -> Result<Colors, Invalid<'_>> {
        let read = |attribute, property| {
            let value = self.get(attribute).or_else(|| self.style(property));
            value.map(|value| Color::parse(value).ok_or(Invalid(value))).transpose()
        };
        Ok(Colors {
            text: read("data-text-color", "color")?,
            background: read("data-background-color", "background-color")?,
        })
    }

    /// Whether this opens a row of columns.
    pub fn is_columns(&self) -> bool {
        self.name == "div" && self.get("data-kb-columns").is_some()
    }

    pub fn is_column(&self) -> bool {
        self.name == "div" && self.get("data-kb-column").is_some()
    }

    /// A column's share of its row, as typed: 0.1 to 10, with at most two decimals.
    pub fn column_share(&self) -> Option<&str> {
        let share = self.style("flex")?;
        let (whole, decimals) = share.split_once('.').unwrap_or((share, ""));
        let hundredths = whole_number(&format!("{whole}{decimals:0<2}"))?;
        (!whole.is_empty() && decimals.len() <= 2 && (10..=1000).contains(&hundredths))
            .then_some(share)
    }

    /// An image's `width`.
    pub fn width(&self) -> Result<Option<u32>, Invalid<'_>> {
        self.get("width").map(width).transpose()
    }

    /// A cell's `colwidth`: one width for each column that it spans.
    pub fn column_widths(&self) -> Result<Vec<u32>, Invalid<'_>> {
        let Some(list) = self.get("colwidth") else { return Ok(Vec::new()) };
        let widths = list.split(',').map(width).collect::<Result<Vec<_>, _>>()?;
        let spanned = self.number("colspan").unwrap_or(1);
        if widths.len() == spanned as usize { Ok(widths) } else { Err(Invalid(list)) }
    }

    /// An attribute that holds a whole number.
    pub fn number(&self, attribute: &str) -> Option<u32> {
        whole_number(self.get(attribute)?)
    }
}

fn width(text: &str) -> Result<u32, Invalid<'_>> {
    whole_number(text).filter(|width| WIDTHS.contains(width)).ok_or(Invalid(text))
}

fn whole_number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}
