//! The three parameters of the grid of noise models.

use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Parameter {
    Coefficient,
    Share,
    Trend,
}

impl Parameter {
    pub(super) const ALL: [Self; 3] = [Self::Coefficient, Self::Share, Self::Trend];
}

/// One thing for each parameter.
#[derive(Clone, Copy, Debug)]
pub(super) struct ByParameter<T> {
    pub(super) coefficient: T,
    pub(super) share: T,
    pub(super) trend: T,
}

impl<T> ByParameter<T> {
    pub(super) fn from_fn(each: impl FnMut(Parameter) -> T) -> Self {
        let [coefficient, share, trend] = Parameter::ALL.map(each);
        Self {
            coefficient,
            share,
            trend,
        }
    }
}

impl<T> Index<Parameter> for ByParameter<T> {
    type Output = T;

    fn index(&self, parameter: Parameter) -> &T {
        [&self.coefficient, &self.share, &self.trend][parameter as usize]
    }
}

impl<T> IndexMut<Parameter> for ByParameter<T> {
    fn index_mut(&mut self, parameter: Parameter) -> &mut T {
        match parameter {
            Parameter::Coefficient => &mut self.coefficient,
            Parameter::Share => &mut self.share,
            Parameter::Trend => &mut self.trend,
        }
    }
}
