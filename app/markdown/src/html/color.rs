//! The colours that text and its background may have.

use std::fmt;

/// The named colours. The style sheet gives each a light and a dark shade.
pub const COLOR_NAMES: [&str; 10] =
    ["default", "gray", "brown", "red", "orange", "yellow", "green", "blue", "purple", "pink"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Color {
    /// One of [`COLOR_NAMES`].
    Named(&'static str),
    Rgb([u8; 3]),
}

impl Color {
    /// Reads a name, or an opaque hex, `rgb()`, `hsl()` or `hwb()` colour.
    pub fn parse(css: &str) -> Option<Self> {
        let css = css.trim().to_ascii_lowercase();
        match COLOR_NAMES.into_iter().find(|name| *name == css) {
            Some(name) => Some(Self::Named(name)),
            None => css.strip_prefix('#').map_or_else(|| function(&css), hex).map(Self::Rgb),
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Named(name) => f.write_str(name),
            Self::Rgb([red, green, blue]) => write!(f, "#{red:02x}{green:02x}{blue:02x}"),
        }
    }
}

fn hex(digits: &str) -> Option<[u8; 3]> {
    let digits: Vec<u8> =
        digits.chars().map(|c| Some(c.to_digit(16)? as u8)).collect::<Option<_>>()?;
    match digits[..] {
        [r, g, b] | [r, g, b, 15] => Some([r * 17, g * 17, b * 17]),
        [r, rr, g, gg, b, bb] | [r, rr, g, gg, b, bb, 15, 15] => {
            Some([r * 16 + rr, g * 16 + gg, b * 16 + bb])
        }
        _ => None,
    }
}

fn function(css: &str) -> Option<[u8; 3]> {
    let (name, arguments) = css.strip_suffix(')')?.split_once('(')?;
    let arguments: Vec<_> =
        arguments.split([',', ' ', '/']).filter(|part| !part.is_empty()).collect();
    let [first, second, third] = match arguments[..] {
        [first, second, third] => [first, second, third],
        [first, second, third, alpha] if fraction(alpha, 1.0)? == 1.0 => [first, second, third],
        _ => return None,
    };
    let channels = match name {
        "rgb" | "rgba" => {
            [fraction(first, 255.0)?, fraction(second, 255.0)?, fraction(third, 255.0)?]
        }
        "hsl" | "hsla" => {
            let lightness = fraction(third, 100.0)?;
            let chroma = fraction(second, 100.0)? * (1.0 - (2.0 * lightness - 1.0).abs());
            pure_hue(first)?.map(|pure| lightness + chroma * (pure - 0.5))
        }
        "hwb" => {
            let (white, black) = (fraction(second, 100.0)?, fraction(third, 100.0)?);
            let scale = (white + black).max(1.0);
            pure_hue(first)?.map(|pure| pure * (1.0 - (white + black) / scale) + white / scale)
        }
        _ => return None,
    };
    Some(channels.map(|channel| (channel * 255.0).round() as u8))
}

/// A percentage, or a number out of `full`, as a share from 0 to 1.
fn fraction(text: &str, full: f64) -> Option<f64> {
    let (digits, full) = text.strip_suffix('%').map_or((text, full), |digits| (digits, 100.0));
    Some((number(digits)? / full).clamp(0.0, 1.0))
}

/// The channels of the fully saturated colour at an angle in degrees.
fn pure_hue(angle: &str) -> Option<[f64; 3]> {
    let sector = number(angle.trim_end_matches("deg"))? / 60.0;
    Some(
        [0.0, 4.0, 2.0]
            .map(|shift| (((sector + shift).rem_euclid(6.0) - 3.0).abs() - 1.0).clamp(0.0, 1.0)),
    )
}

/// The standard parser's exactness is lost on a colour, and its table is 13 KB of the download.
fn number(text: &str) -> Option<f64> {
    let (decimal, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, places) = decimal.split_once('.').unwrap_or((decimal, ""));
    let places = places
        .bytes()
        .all(|byte| byte.is_ascii_digit())
        .then(|| &places[..places.len().min(12)])?;
    let digits: i64 = [whole, places].concat().parse().ok()?;
    let shift = i32::from(exponent.parse::<i8>().ok()?) - places.len() as i32;
    Some(digits as f64 / 10_f64.powi(-shift))
}
