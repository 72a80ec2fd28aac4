//! The frame that all plots share (title, legend, axes) and the marks drawn in it.
//!
//! This is the only module that writes the marks' SVG. Everything is drawn [`ZOOM`] times too large
//! and scaled back, so that coordinates are short whole numbers and curves are still smooth.

use std::cell::RefCell;

use base64::{Engine, prelude::BASE64_STANDARD};
use maud::{Markup, PreEscaped, html};

use super::{
    Figure,
    axis::Scale,
    style::{
        FONT, GRID, HPos, INK, LABEL, RGBAColor, RGBColor, TEXT, TITLE, colour, fit_text,
        text_width,
    },
};

const ZOOM: f64 = 8.0;

/// The space about a plot's parts, in pixels.
const PAD: f64 = 12.0;

/// The length of a tick mark. Its label is twice as far from the axis.
const TICK: f64 = 4.0;

/// The height of a line of the legend.
const LEGEND_LINE: f64 = 20.0;

/// The width and height of most plots.
pub(super) const SIZE: (f64, f64) = (520.0, 380.0);

/// A size that leaves room within the axes.
pub(super) fn size(width: u16, height: u16) -> (f64, f64) {
    (f64::from(width.max(240)), f64::from(height.max(180)))
}

/// A place in pixels from the figure's top left corner.
pub(super) type Point = (f64, f64);

/// How a series is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stroke {
    Solid,
    Dashed,
    Markers,
}

/// A series' line in the legend. Its place in the list gives its colour.
#[derive(Clone, Debug)]
pub(super) struct Key {
    pub(super) label: String,
    pub(super) strokes: Vec<Stroke>,
}

impl Key {
    pub(super) fn solid(label: &str) -> Self {
        Self {
            label: label.to_owned(),
            strokes: vec![Stroke::Solid],
        }
    }
}

/// A figure being drawn.
pub(super) struct Canvas<'a> {
    marks: &'a RefCell<String>,
    /// Pictures to lay beneath everything else.
    pictures: &'a RefCell<String>,
    /// What the title and legend leave free: the top left and bottom right corners.
    pub(super) free: (Point, Point),
}

/// Draws the title and legend, then lets `body` draw the rest. A legend adds to the height.
pub(super) fn draw(
    title: &str,
    (width, height): (f64, f64),
    legend: &[Key],
    body: impl FnOnce(&mut Canvas<'_>),
) -> Figure {
    // Bold type is wider, and a long title shrinks a little before it is cut.
    let room = (width - 2.0 * PAD) / 1.05;
    let title_size = (room / text_width(title, 1.0) - 0.01).clamp(TEXT, TITLE);
    let title = fit_text(title, title_size, room);
    let below_title = PAD + TITLE + 8.0;
    let keys = place_keys(legend, width, below_title);
    let top = keys.last().map_or(below_title, |key| key.2.1 + 10.0);
    let height = height + top - below_title;

    let (marks, pictures) = (RefCell::default(), RefCell::default());
    let mut canvas = Canvas {
        marks: &marks,
        pictures: &pictures,
        free: ((PAD, top + 8.0), (width - PAD, height - PAD)),
    };
    let heading = Type {
        size: title_size,
        bold: true,
        ..Type::at(HPos::Left)
    };
    canvas.write(&title, (PAD, PAD + 8.0), heading);
    for (index, label, (x, y)) in keys {
        for &stroke in &legend[index].strokes {
            match stroke {
                Stroke::Markers => canvas.marker((x + 12.0, y), index, 4.0, 1.0),
                _ => canvas.line(&[(x, y), (x + 24.0, y)], colour(index), 2.5, stroke),
            }
        }
        canvas.text(&label, (x + 30.0, y), INK, HPos::Left);
    }
    body(&mut canvas);
    let content = html! {
        (PreEscaped(pictures.into_inner()))
        g transform={ "scale(" (1.0 / ZOOM) ")" } font-family=(FONT) {
            (PreEscaped(marks.into_inner()))
        }
    };
    Figure::new(title, (width, height), content)
}

/// Sets the labelled keys in lines, like words.
fn place_keys(legend: &[Key], width: f64, top: f64) -> Vec<(usize, String, Point)> {
    let (mut x, mut y) = (PAD, top + LEGEND_LINE / 2.0);
    let labelled = legend.iter().enumerate().filter(|k| !k.1.label.is_empty());
    let place = |(index, key): (usize, &Key)| {
        let label = fit_text(&key.label, TEXT, width - 2.0 * PAD - 30.0);
        let length = 30.0 + text_width(&label, TEXT);
        if x > PAD && x + length > width - PAD {
            (x, y) = (PAD, y + LEGEND_LINE);
        }
        let place = (x, y);
        x += length + 14.0;
        (index, label, place)
    };
    labelled.map(place).collect()
}

fn zoomed(pixels: f64) -> i32 {
    (pixels * ZOOM).round() as i32
}

fn zoomed_point((x, y): Point) -> (i32, i32) {
    (zoomed(x), zoomed(y))
}

/// The value of a `points` attribute.
fn listed(points: impl IntoIterator<Item = (i32, i32)>) -> String {
    let pairs: Vec<String> = points
        .into_iter()
        .map(|(x, y)| format!("{x},{y}"))
        .collect();
    pairs.join(" ")
}

/// Which part of a text's height lies at its place.
#[derive(Clone, Copy)]
enum VPos {
    Top,
    Center,
    Bottom,
}

/// How a text is set.
#[derive(Clone, Copy)]
struct Type {
    size: f64,
    colour: RGBColor,
    bold: bool,
    /// Whether it reads upwards.
    upright: bool,
    along: HPos,
    across: VPos,
}

impl Type {
    fn at(along: HPos) -> Self {
        Self {
            size: TEXT,
            colour: INK,
            bold: false,
            upright: false,
            along,
            across: VPos::Center,
        }
    }

    fn axis_label(upright: bool, across: VPos) -> Self {
        Self {
            size: LABEL,
            upright,
            across,
            ..Self::at(HPos::Center)
        }
    }
}

/// The rectangle within a pair of axes.
pub(super) struct Panel {
    pub(super) x: Scale,
    pub(super) y: Scale,
    /// The top left and bottom right corners.
    pub(super) corners: (Point, Point),
}

impl Panel {
    /// Where a pair of values lies, or the nearest place within the axes.
    pub(super) fn at(&self, (x, y): (f64, f64)) -> Point {
        let ((left, top), (right, bottom)) = self.corners;
        let snap = |pixels: f64| f64::from(zoomed(pixels)) / ZOOM;
        (
            snap(self.x.place(x, left, right)),
            snap(self.y.place(y, bottom, top)),
        )
    }
}

/// Which axes have grid lines.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Grid {
    None,
    X,
    Y,
    Both,
}

impl Canvas<'_> {
    /// Fills the free space with a pair of axes.
    pub(super) fn axes(&self, x: Scale, y: Scale, grid: Grid) -> Panel {
        let ((left, top), (right, bottom)) = self.free;
        let label_room = |scale: &Scale| match scale.label() {
            "" => 0.0,
            _ => LABEL + 8.0,
        };
        let upright = x.is_upright();
        let tick_height = match upright {
            true => x.clone().with_ticks(right - left, |_| 0.0).widest_tick(),
            false => TEXT,
        };
        let below = 8.0 + tick_height + label_room(&x);
        let y = y.with_ticks(bottom - below - top, |_| TEXT + 2.0);
        let beside = 8.0 + y.widest_tick() + label_room(&y);
        let x = x.with_ticks(right - left - beside, |x| {
            6.0 + if upright { TEXT } else { x.widest_tick() }
        });
        let corners = ((left + beside, top), (right - 8.0, bottom - below));
        let middle = (corners.0.0.midpoint(corners.1.0), top.midpoint(corners.1.1));
        let y_label = fit_text(y.label(), LABEL, bottom - top + below);
        self.write(
            &y_label,
            (left, middle.1),
            Type::axis_label(true, VPos::Top),
        );
        let x_label = fit_text(x.label(), LABEL, right - left);
        self.write(
            &x_label,
            (middle.0, bottom),
            Type::axis_label(false, VPos::Bottom),
        );
        let panel = Panel { x, y, corners };
        self.rule(&panel, grid);
        panel
    }

    /// Draws the grid, and over it the axes with their ticks.
    fn rule(&self, panel: &Panel, grid: Grid) {
        let ((left, top), (right, bottom)) = panel.corners;
        let xs = || {
            panel
                .x
                .ticks()
                .map(|(value, label)| (panel.at((value, 0.0)).0, label))
        };
        let ys = || {
            panel
                .y
                .ticks()
                .map(|(value, label)| (panel.at((0.0, value)).1, label))
        };
        let thin = |from, to, colour| self.line(&[from, to], colour, 1.0, Stroke::Solid);
        if matches!(grid, Grid::X | Grid::Both) {
            xs().for_each(|(x, _)| thin((x, bottom), (x, top), GRID));
        }
        if matches!(grid, Grid::Y | Grid::Both) {
            ys().for_each(|(y, _)| thin((left, y), (right, y), GRID));
        }
        thin((left, top), (left, bottom), INK);
        for (y, label) in ys() {
            self.text(&label, (left - 2.0 * TICK, y), INK, HPos::Right);
            thin((left - TICK, y), (left, y), INK);
        }
        thin((left, bottom), (right, bottom), INK);
        let under = match panel.x.is_upright() {
            true => Type {
                upright: true,
                ..Type::at(HPos::Right)
            },
            false => Type {
                across: VPos::Top,
                ..Type::at(HPos::Center)
            },
        };
        for (x, label) in xs() {
            self.write(&label, (x, bottom + 2.0 * TICK), under);
            thin((x, bottom), (x, bottom + TICK), INK);
        }
    }

    fn add(&self, mark: Markup) {
        let mut marks = self.marks.borrow_mut();
        marks.push_str(&mark.0);
        marks.push('\n');
    }

    /// A line through `points`, less those too close to the one before to be seen.
    pub(super) fn line(&self, points: &[Point], colour: RGBColor, width: f64, stroke: Stroke) {
        let mut path: Vec<_> = points.iter().copied().map(zoomed_point).collect();
        let end = path.last().copied();
        path.dedup_by(|a, b| (a.0 - b.0).abs().max((a.1 - b.1).abs()) < zoomed(0.75));
        path.extend(end.filter(|end| Some(end) != path.last()));
        let dashes = (stroke == Stroke::Dashed).then(|| format!("{} {}", zoomed(6.0), zoomed(4.0)));
        self.add(html! {
            polyline fill="none" stroke=(colour) stroke-width=(zoomed(width))
                stroke-dasharray=[dashes] points=(listed(path)) {}
        });
    }

    pub(super) fn polygon(&self, corners: impl IntoIterator<Item = Point>, fill: RGBAColor) {
        let corners = listed(corners.into_iter().map(zoomed_point));
        self.add(html!(polygon opacity=(fill.opacity) fill=(fill.colour) points=(corners) {}));
    }

    pub(super) fn rectangle(&self, from: Point, to: Point, fill: RGBAColor) {
        self.polygon([from, (to.0, from.1), to, (from.0, to.1)], fill);
    }

    /// The marker of the series at `index`. Shapes tell series apart where colour does not.
    pub(super) fn marker(&self, (x, y): Point, index: usize, radius: f64, opacity: f64) {
        let fill = colour(index).mix(opacity);
        let corners: &[Point] = match index % 4 {
            0 => {
                return self.add(html! {
                    circle cx=(zoomed(x)) cy=(zoomed(y)) r=(zoomed(radius))
                        opacity=(fill.opacity) fill=(fill.colour) {}
                });
            }
            1 => &[(0.0, -1.3), (1.2, 0.9), (-1.2, 0.9)],
            2 => &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
            _ => &[(0.0, -1.3), (1.3, 0.0), (0.0, 1.3), (-1.3, 0.0)],
        };
        let place = |corner: &Point| (x + radius * corner.0, y + radius * corner.1);
        self.polygon(corners.iter().map(place), fill);
    }

    pub(super) fn text(&self, text: &str, at: Point, colour: RGBColor, anchor: HPos) {
        self.write(
            text,
            at,
            Type {
                colour,
                ..Type::at(anchor)
            },
        );
    }

    /// A label that reads upwards, centred on `at`.
    pub(super) fn upright_text(&self, text: &str, at: Point) {
        self.write(text, at, Type::axis_label(true, VPos::Center));
    }

    fn write(&self, text: &str, at: Point, style: Type) {
        if text.is_empty() {
            return;
        }
        let (x, y) = zoomed_point(at);
        let anchor = match style.along {
            HPos::Left => "start",
            HPos::Center => "middle",
            HPos::Right => "end",
        };
        // Not every viewer knows `dominant-baseline`, so the text is shifted instead.
        let shift = match style.across {
            VPos::Top => "0.76em",
            VPos::Center => "0.5ex",
            VPos::Bottom => "-0.5ex",
        };
        self.add(html! {
            text x=(x) y=(y) dy=(shift) text-anchor=(anchor) font-size=(zoomed(style.size))
                fill=(style.colour) font-weight=[style.bold.then_some("bold")]
                transform=[style.upright.then(|| format!("rotate(270 {x} {y})"))] { (text) }
        });
    }

    /// Stretches a picture between two corners. `pixels` index `palette`, line by line.
    pub(super) fn picture(
        &self,
        (from, to): (Point, Point),
        pixels: &ndarray::Array2<u8>,
        palette: &[RGBColor],
    ) {
        let mut file = Vec::new();
        let mut encoder =
            png::Encoder::new(&mut file, pixels.ncols() as u32, pixels.nrows() as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(
            palette
                .iter()
                .flat_map(|c| [c.0, c.1, c.2])
                .collect::<Vec<_>>(),
        );
        encoder.set_filter(png::Filter::NoFilter);
        let lines: Vec<u8> = pixels.iter().copied().collect();
        (encoder.write_header())
            .and_then(|mut png| png.write_image_data(&lines))
            .expect("writing into memory cannot fail");
        let image = html! {
            image x=(from.0) y=(from.1) width=(to.0 - from.0) height=(to.1 - from.1)
                preserveAspectRatio="none"
                xlink:href={ "data:image/png;base64," (BASE64_STANDARD.encode(file)) } {}
        };
        self.pictures.borrow_mut().push_str(&image.0);
    }
}
