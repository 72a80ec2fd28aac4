//! The frame that all plots share (title, legend, axes) and the marks drawn in it.
//!
//! This is the only module that draws with plotters. Its coordinates are whole numbers, so
//! everything is drawn [`ZOOM`] times too large and scaled back, which keeps curves smooth.

use std::cell::RefCell;

use base64::{Engine, prelude::BASE64_STANDARD};
use maud::{PreEscaped, html};
use plotters::{
    coord::{Shift, ranged1d::Ranged},
    element::{DashedPathElement, Drawable, PointCollection},
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::{
    Figure,
    axis::Scale,
    style::{FONT, GRID, INK, LABEL, TEXT, TITLE, colour, fit_text, text_width},
};

const ZOOM: f64 = 8.0;

/// The space about a plot's parts, in pixels.
const PAD: f64 = 12.0;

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
    area: DrawingArea<SVGBackend<'a>, Shift>,
    /// Pictures to lay beneath everything else, which plotters cannot embed without an image stack.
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

    let (mut svg, pictures) = (String::new(), RefCell::default());
    {
        let size = (zoomed(width) as u32, zoomed(height) as u32);
        let mut canvas = Canvas {
            area: SVGBackend::with_string(&mut svg, size).into_drawing_area(),
            pictures: &pictures,
            free: ((PAD, top + 8.0), (width - PAD, height - PAD)),
        };
        let bold = font(title_size).style(FontStyle::Bold);
        canvas.write(&title, (PAD, PAD + 8.0), bold.color(&INK), HPos::Left);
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
    }
    let content = html! {
        (PreEscaped(pictures.into_inner()))
        g transform={ "scale(" (1.0 / ZOOM) ")" } { (PreEscaped(svg)) }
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

fn font(size: f64) -> FontDesc<'static> {
    // The SVG backend divides font sizes by 1.24.
    (FONT, size * ZOOM * 1.24).into_font()
}

fn pen(colour: RGBColor, width: f64) -> ShapeStyle {
    colour.stroke_width(zoomed(width) as u32)
}

fn infallible<T, E: std::fmt::Debug>(drawn: Result<T, E>) -> T {
    drawn.expect("drawing into a string cannot fail")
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
        let x = self.x.map(&x, (zoomed(left), zoomed(right)));
        let y = self.y.map(&y, (zoomed(bottom), zoomed(top)));
        (f64::from(x) / ZOOM, f64::from(y) / ZOOM)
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

impl<'a> Canvas<'a> {
    /// Fills the free space with a pair of axes.
    pub(super) fn axes(&self, x: Scale, y: Scale, grid: Grid) -> Panel {
        let ((left, top), (right, bottom)) = self.free;
        let label_room = |scale: &Scale| match scale.label() {
            "" => 0.0,
            _ => LABEL + 8.0,
        };
        let upright = x.upright_ticks().is_some();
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
        let (width, height) = self.area.dim_in_pixel();

        let mut chart = infallible(
            ChartBuilder::on(&self.area)
                .margin_left(zoomed(left))
                .margin_top(zoomed(top))
                .margin_right(width as i32 - zoomed(right - 8.0))
                .margin_bottom(height as i32 - zoomed(bottom))
                .x_label_area_size(zoomed(below))
                .y_label_area_size(zoomed(beside))
                .build_cartesian_2d(x.clone(), y.clone()),
        );
        let mut mesh = chart.configure_mesh();
        mesh.set_all_tick_mark_size(zoomed(4.0))
            .bold_line_style(pen(GRID, 1.0))
            .axis_style(pen(INK, 1.0))
            .label_style(font(TEXT).color(&INK))
            .axis_desc_style(font(LABEL).color(&INK))
            .x_desc(fit_text(x.label(), LABEL, right - left))
            .y_desc(fit_text(y.label(), LABEL, bottom - top + below));
        if matches!(grid, Grid::None | Grid::Y) {
            mesh.disable_x_mesh();
        }
        if matches!(grid, Grid::None | Grid::X) {
            mesh.disable_y_mesh();
        }
        if upright {
            mesh.x_label_formatter(&|_| String::new());
        }
        infallible(mesh.draw());
        let corners = ((left + beside, top), (right - 8.0, bottom - below));
        let panel = Panel { x, y, corners };
        // Plotters would centre turned labels on the axis.
        for (value, text) in panel.x.upright_ticks().unwrap_or_default() {
            let at = (panel.at((*value, 0.0)).0, bottom - below + 8.0);
            let style = font(TEXT).transform(FontTransform::Rotate270).color(&INK);
            self.write(text, at, style, HPos::Right);
        }
        panel
    }

    fn add<E>(&self, element: &E)
    where
        for<'e> &'e E: PointCollection<'e, (i32, i32)>,
        E: Drawable<SVGBackend<'a>>,
    {
        infallible(self.area.draw(element));
    }

    /// A line through `points`, less those too close to the one before to be seen.
    pub(super) fn line(&self, points: &[Point], colour: RGBColor, width: f64, stroke: Stroke) {
        let mut path: Vec<_> = points.iter().copied().map(zoomed_point).collect();
        let end = path.last().copied();
        path.dedup_by(|a, b| (a.0 - b.0).abs().max((a.1 - b.1).abs()) < zoomed(0.75));
        path.extend(end.filter(|end| Some(end) != path.last()));
        let pen = pen(colour, width);
        match stroke {
            Stroke::Dashed => {
                self.add(&DashedPathElement::new(path, zoomed(6.0), zoomed(4.0), pen))
            }
            _ => self.add(&PathElement::new(path, pen)),
        }
    }

    pub(super) fn polygon(&self, corners: impl IntoIterator<Item = Point>, fill: RGBAColor) {
        let corners: Vec<_> = corners.into_iter().map(zoomed_point).collect();
        self.add(&Polygon::new(corners, fill));
    }

    pub(super) fn rectangle(&self, from: Point, to: Point, fill: RGBAColor) {
        self.polygon([from, (to.0, from.1), to, (from.0, to.1)], fill);
    }

    /// The marker of the series at `index`. Shapes tell series apart where colour does not.
    pub(super) fn marker(&self, (x, y): Point, index: usize, radius: f64, opacity: f64) {
        let fill = colour(index).mix(opacity);
        let corners: &[Point] = match index % 4 {
            0 => {
                return self.add(&Circle::new(
                    zoomed_point((x, y)),
                    zoomed(radius),
                    fill.filled(),
                ));
            }
            1 => &[(0.0, -1.3), (1.2, 0.9), (-1.2, 0.9)],
            2 => &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
            _ => &[(0.0, -1.3), (1.3, 0.0), (0.0, 1.3), (-1.3, 0.0)],
        };
        let place = |corner: &Point| (x + radius * corner.0, y + radius * corner.1);
        self.polygon(corners.iter().map(place), fill);
    }

    pub(super) fn text(&self, text: &str, at: Point, colour: RGBColor, anchor: HPos) {
        self.write(text, at, font(TEXT).color(&colour), anchor);
    }

    /// A label that reads upwards, centred on `at`.
    pub(super) fn upright_text(&self, text: &str, at: Point) {
        let style = font(LABEL).transform(FontTransform::Rotate270).color(&INK);
        self.write(text, at, style, HPos::Center);
    }

    fn write(&self, text: &str, at: Point, style: TextStyle<'_>, anchor: HPos) {
        let style = style.pos(Pos::new(anchor, VPos::Center));
        infallible(self.area.draw_text(text, &style, zoomed_point(at)));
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
        infallible(
            encoder
                .write_header()
                .and_then(|mut png| png.write_image_data(&lines)),
        );
        let image = html! {
            image x=(from.0) y=(from.1) width=(to.0 - from.0) height=(to.1 - from.1)
                preserveAspectRatio="none"
                xlink:href={ "data:image/png;base64," (BASE64_STANDARD.encode(file)) } {}
        };
        self.pictures.borrow_mut().push_str(&image.0);
    }
}
