\name{detect}
\alias{detect}
\title{Find Which Rows Are Rhythmic}
\description{
Tests each row of a table for a rhythm, and estimates its period, peak time and amplitude. The
p-values are calibrated against the noise of the table itself, so analyse the whole table at once.
}
\usage{
detect(table, times = NULL, samples = NULL, group = NULL, period = NULL, method = NULL,
       ..., fitted = NULL, assay = NULL)
}
\arguments{
\item{table}{A matrix or data frame with one series a row and one sample a column, a
\code{SummarizedExperiment}, or the path of a file. A data frame may also have one line a value, or
a column of times beside one column a series. \code{NA} is a gap.}
\item{times}{One time for each sample. It is not needed if the names of the columns hold the times,
as \code{ZT4_rep1} does, or if \code{samples} or the \code{colData} do.}
\item{samples}{A data frame or file with each sample's name and time, and any other columns. For a
matrix without column names, a data frame is matched by its order.}
\item{group}{The names of columns of \code{samples} or the \code{colData}, or one label for each
sample. By default, groups are the conditions that the names of the columns show. The options
\code{subject}, \code{covariate} and \code{modifier} are given in the same ways, or as a named list
of such vectors.}
\item{period}{One period, or the two ends of a range, in the unit of the times.}
\item{method}{The names of methods, such as \code{c("jtk", "arser")}, a function of your own, or a
list of both in which each function has a name.}
\item{...}{Any other option of the command, with an underscore for each hyphen, such as
\code{covariate}, \code{transform}, \code{seed} or \code{report = "report.html"}.
\code{\link{rhythm_options}("detect")} lists them all with their defaults.}
\item{fitted}{\code{TRUE} to have the fitted values as the attribute \code{"fitted"}, or a file to
write them to.}
\item{assay}{The name or number of the assay of a \code{SummarizedExperiment}. The default is the
first.}
}
\details{
An argument that is \code{NULL} has the default of the command \command{rhythm detect}. Results
depend on the option \code{seed}, and not on \code{\link{set.seed}}. Errors have the class
\code{rhythm_error}.

A function of your own is called as \code{f(rows, times)} and returns one score a row, which is
larger for a clearer rhythm. Each row of the matrix \code{rows} has mean 0 and standard deviation
1, with \code{NA} for a gap. The function also scores many rows without a rhythm, and those scores
give the p-values.
}
\value{
A data frame with one line for each row, method and group. Call a row rhythmic if its \code{q} is
below 0.05. Its fit is \code{baseline + amplitude * cos(2 * pi * (time - peak_time) / period)}.
A row that could not be tested has \code{NA}, and its \code{status} says why. The attribute
\code{"summary"} keeps the messages of the run.
}
\examples{
table <- simulate(rows = 200)
results <- detect(table)
head(results[which(results$q < 0.05), c("id", "q", "peak_time", "amplitude")])

fourier <- function(rows, times) Mod(rows \%*\% exp(2i * pi * times / 24))
own <- detect(table, method = list(fourier = fourier))
}
