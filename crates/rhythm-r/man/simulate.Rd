\name{simulate}
\alias{simulate}
\title{Make a Table With Known Answers}
\description{
Simulates time courses with and without a rhythm.
}
\usage{
simulate(object, ..., times = NULL, rows = NULL, amplitude = NULL)
}
\arguments{
\item{object}{Leave it out. If it is given, the call goes to \code{stats::\link[stats]{simulate}},
which this function hides.}
\item{...}{Any other option of the command, with an underscore for each hyphen, such as
\code{replicates}, \code{noise}, \code{ar1} or \code{seed}. \code{\link{rhythm_options}("simulate")}
lists them all with their defaults.}
\item{times}{The sampling times.}
\item{rows}{The number of rows.}
\item{amplitude}{Half of peak to trough: one value, or the ends of a range to draw it from.}
}
\value{
A data frame with a column \code{id} and one column a sample, which the other functions take as it
is. The attribute \code{"truth"} has the shape, period, peak time and amplitude of each row.
}
\examples{
counts <- simulate(noise = "counts", rows = 100, amplitude = c(0.5, 1.5))
head(attr(counts, "truth"))
}
