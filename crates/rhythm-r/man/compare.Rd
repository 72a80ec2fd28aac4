\name{compare}
\alias{compare}
\title{Find Which Rhythms Differ Between Groups}
\description{
Tests each row for a change of amplitude, peak time or level between groups of samples.
}
\usage{
compare(table, times = NULL, samples = NULL, group = NULL, period = NULL,
        reference = NULL, ..., assay = NULL)
}
\arguments{
\item{table, times, samples, group, assay}{As for \code{\link{detect}}.}
\item{period}{The period of all groups, in the unit of the times.}
\item{reference}{The group that differences are counted from. The default is the first.}
\item{...}{Any other option of the command, with an underscore for each hyphen, such as
\code{subject}, \code{covariate} or \code{fdr_level}. \code{\link{rhythm_options}("compare")} lists
them all with their defaults.}
}
\value{
A data frame with one line a row. \code{q_rhythm} is for a change of amplitude or peak time,
\code{q_baseline} for a change of level, and \code{call} says what became of the rhythm. The names
of the estimates end in that of their group. The attribute \code{"summary"} keeps the messages of
the run.
}
\examples{
made <- simulate(rows = 200, times = seq(0, 44, 4), replicates = 4)
changes <- compare(made, group = rep(c("wt", "ko"), 24))
table(changes$call)
}
