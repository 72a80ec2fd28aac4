\name{period}
\alias{period}
\title{Measure the Period of Long Recordings}
\description{
Estimates period, peak time, amplitude and damping in recordings of luminescence or activity, each
with an interval, and compares groups of series.
}
\usage{
period(table, times = NULL, period = NULL, ..., assay = NULL)
}
\arguments{
\item{table, times, assay}{As for \code{\link{detect}}.}
\item{period}{The two ends of the range to search, in the unit of the times.}
\item{...}{Any other option of the command, with an underscore for each hyphen, such as \code{from},
\code{to}, or \code{series} for a data frame with the id and group of each series.
\code{\link{rhythm_options}("period")} lists them all with their defaults.}
}
\value{
A data frame with one line a series. The attribute \code{"group_results"} has the means of each
group and their differences from the reference, and \code{"summary"} the messages of the run.
}
\examples{
plate <- simulate(recording = "luminescence", rows = 6, rhythmic = 1)
period(plate, from = 12)[c("id", "period", "period_low", "period_high")]
}
