\name{power}
\alias{power}
\title{Estimate What a Planned Design Can Detect}
\description{
Simulates and analyses tables of a planned design, and of others with the same number of samples.
}
\usage{
power(lambda, ..., times = NULL, replicates = NULL, amplitude = NULL, pilot = NULL,
      assay = NULL)
}
\arguments{
\item{lambda}{Leave it out. If it is given, the call goes to \code{stats::\link[stats]{power}},
which this function hides.}
\item{...}{Any other option of the command, with an underscore for each hyphen, such as \code{sd},
\code{rhythmic}, \code{method} or \code{planned_only}. \code{\link{rhythm_options}("power")} lists
them all with their defaults.}
\item{times}{The planned sampling times.}
\item{replicates}{The number of samples at each time.}
\item{amplitude}{The amplitudes to try.}
\item{pilot, assay}{A real table to take the noise from, in any form that \code{\link{detect}}
takes, and its assay.}
}
\value{
A data frame with one line for each design, amplitude and method. \code{found} is the share of
rhythms that are called, and \code{false_share} the share of calls that are false.
}
\examples{
power(times = seq(0, 44, 4), replicates = 2, amplitude = 1, planned_only = TRUE)
}
