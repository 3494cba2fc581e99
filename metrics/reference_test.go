package metrics_test

import (
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/metrics"
)

// The numbers are those of scikit-learn 1.9.1, from the call beside each.
func TestAgainstScikitLearn(t *testing.T) {
	const n = 5000
	scores, targets, thirds, coarse := make([]float32, n), make([]float32, n), make([]float64, n), make([]float64, n)
	labels, guesses, classes, predicted := make([]int32, n), make([]int32, n), make([]int32, n), make([]int32, n)
	for i := range n {
		if i*7919%13 < 3 {
			labels[i], targets[i] = 1, 1
		}
		scores[i] = float32(i*104729%1009-504+200*int(labels[i])*(i%2)) / 64
		thirds[i], coarse[i] = float64(scores[i])/3, math.Floor(-8*float64(scores[i]))
		if scores[i] > 2 {
			guesses[i] = 1
		}
		classes[i], predicted[i] = int32(i*31%5), int32(i*i%7)
		if i%3 == 0 {
			predicted[i] = classes[i]
		}
	}
	near(t, 0.590401432117947)(metrics.AUC(scores, labels))                    // roc_auc_score
	near(t, 0.590401432117947)(metrics.AUC(thirds, labels))                    // roc_auc_score
	near(t, 0.370836409510573)(metrics.AveragePrecision(scores, labels))       // average_precision_score
	near(t, 0.3502860775588048)(metrics.F1(guesses, labels, metrics.Binary))   // f1_score
	near(t, 0.4666)(metrics.F1(predicted, classes, metrics.Micro))             // f1_score, average="micro"
	near(t, 0.4697523913877945)(metrics.F1(predicted, classes, metrics.Macro)) // f1_score, average="macro"
	near(t, 0.4666)(metrics.Accuracy(predicted, classes))                      // accuracy_score
	near(t, 4.621790862993478)(metrics.RMSE(scores, targets))                  // root_mean_squared_error
	near(t, 3.98506875)(metrics.MAE(scores, targets))                          // mean_absolute_error
	near(t, 0.231)(metrics.NDCGAt(make([]float32, n), labels, 20))             // ndcg_score, k=20
	for k, want := range map[int]float64{1: 0.2, 20: 0.13357705715472537, 700: 0.12995054092226496, 6000: 0.7614628118630722} {
		near(t, want)(metrics.NDCGAt(coarse, labels, k)) // ndcg_score, k=k
	}
}
