// Package metrics scores predictions that are in Go memory, as the functions of
// scikit-learn do.
//
//	classes           Accuracy, F1
//	yes or no         AUC, AveragePrecision
//	numbers           RMSE, MAE
//	a query's items   RecallAt, NDCGAt, MRR
//
// Slices of different lengths are an error that wraps handle.ErrShape. Any other
// input that has no score, such as an empty one or one with a NaN, is one that wraps
// handle.ErrArgument.
//
// # Queries
//
// [RecallAt], [NDCGAt] and [MRR] score one query, such as one user of a recommender, and
// the caller averages over the queries. They take a score for each item, and the highest
// ranks first. A label is 1 for a relevant item and 0 for any other, and at least one is 1.
//
// An item whose score is −Inf is never retrieved. That leaves out one that is no candidate,
// such as one seen in training. If it is relevant, it counts as missed.
//
// With ties the result is the mean over all the orders of the tied items. So a model that
// gives every item the same score does as well as chance.
package metrics
