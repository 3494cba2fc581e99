package entrywise

import (
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
)

// keepsGradients tells whether the pass by columns is to keep the gradient of each score. dQ then
// needs one gather for an entry, or none, in place of two and the score's arithmetic.
func keepsGradients(c *core.Call, p *problem.Problem, d *problem.Gradients, views operandViews) bool {
	const leastTerms = 1 << 17 // Fewer do not make up for a third launch.
	operandBytes := (p.Queries + p.Keys) * (p.Width + p.ValueWidth) * p.Q.Type.Size()
	if !d.Q.Present() || d.Bias.Present() || d.LogSumExp.Present() || p.Modify.Present() || p.Weights.Present() || p.Mask.OnDevice() ||
		p.Terms() < leastTerms || p.Mask.Entries()*p.Q.Type.Compute().Size() > operandBytes || structureFor(c, p, rowPass, &views).tiles != nil {
		return false
	}
	views[roleDQ], views[roleDK], views[roleDV] = d.Q, d.K, d.V
	return pickKernel(entryVariants, p, &views, false).run > 1
}

// backwardKeeping is Backward for a call that keepsGradients has accepted.
func backwardKeeping(c *core.Call, p *problem.Problem, d *problem.Gradients, views operandViews) (means core.View) {
	const shortColumn = 6 // entries, up to which gathering out costs less than a pass for the statistics
	byColumns := columnPass
	if !d.Sinks.Present() && p.Q.Type == num.Float32 && pickKernel(entryVariants, p, &views, false).plain &&
		p.Mask.Entries() <= shortColumn*p.Keys && structureFor(c, p, columnPass, &views).shortAndLocal {
		byColumns = shortPass
	} else {
		views[roleStatistics] = forColumns(c, p, &views, p.Queries, statisticsLen)
		launch(c, p, statisticsPass, &views, extension{})
	}
	views[roleDQ], views[roleDK], views[roleDV], views[roleDScores] = d.Q, d.K, d.V, forColumns(c, p, &views, p.Mask.Entries(), 1)
	launch(c, p, byColumns, &views, extension{})
	launch(c, p, queryPass, &views, extension{})
	return meansIn(views[roleStatistics])
}
