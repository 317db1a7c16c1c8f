//! Draws each geometric mean as a bar on a logarithmic scale, and each class as a dot.

use crate::race::Line;

const LEFT: f64 = 230.0;
const PER_DOUBLING: f64 = 85.0;
const ROW: usize = 24;
const TOP: usize = 56;

fn x(ratio: f64) -> f64 {
    LEFT + (ratio.clamp(0.5, 16.0).log2() + 1.0) * PER_DOUBLING
}

pub fn draw(lines: &[Line<'_>]) -> String {
    let (width, height) = (x(16.0) + 65.0, TOP + ROW * lines.len() + 10);
    let mut parts = vec![
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="13">"#),
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        r#"<text x="10" y="20" font-weight="bold">pdfbound's speed over each peer's: geometric mean (bar) and each class (dots)</text>"#.to_owned(),
    ];
    for ratio in [0.5, 1.0, 2.0, 4.0, 8.0, 16.0] {
        let (at, colour) = (x(ratio), if ratio == 1.0 { "black" } else { "gainsboro" });
        parts.push(format!(r#"<path d="M{at} {} V{height}" stroke="{colour}"/>"#, TOP - 6));
        parts.push(format!(
            r#"<text x="{at}" y="{}" text-anchor="middle">{ratio}×</text>"#,
            TOP - 12
        ));
    }
    for (line, y) in lines.iter().zip((TOP..).step_by(ROW)) {
        let (mean, text_y) = (line.mean(), y + 14);
        let (from, length) = (x(mean.min(1.0)), (x(mean) - x(1.0)).abs());
        let colour = if mean < 1.0 { "darkorange" } else { "lightskyblue" };
        parts.push(format!(r#"<text x="10" y="{text_y}">{} / {}</text>"#, line.work, line.peer));
        parts.push(format!(
            r#"<rect x="{from:.1}" y="{}" width="{length:.1}" height="14" fill="{colour}"/>"#,
            y + 3
        ));
        parts.extend(line.rows.iter().map(|row| {
            format!(r#"<circle cx="{:.1}" cy="{}" r="2.5"/>"#, x(row.result.ratio), y + 10)
        }));
        parts.push(format!(
            r#"<text x="{}" y="{text_y}" text-anchor="end">{mean:.2}×</text>"#,
            width - 8.0
        ));
    }
    parts.join("\n") + "\n</svg>\n"
}
