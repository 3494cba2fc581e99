package main

// rowLoops emits the loops of rows.go, norm.go and adam.go, in the order of their numbers
// there. Their Go twins name the operands.
func rowLoops(t elem) {
	formulas := []rowFormula{
		{[]place{perElement, perElement, perColumn}, func(l *rowLoop) { l.store(0, l.get(1).plus(l.get(2))) }},
		{[]place{columnSum, perElement}, func(l *rowLoop) { l.accumulate(0, l.get(1)) }},
		{[]place{perElement, perElement, uniform}, func(l *rowLoop) { l.store(0, l.get(1).times(l.number(0))) }},
		{[]place{perElement, perElement, perElement, uniform}, func(l *rowLoop) {
			l.store(0, l.get(2).is(lessEqual, 0).where(0, l.get(1).times(l.number(0))))
		}},
		{[]place{perElement, perRow}, func(l *rowLoop) { l.store(0, l.get(0).over(l.get(1))) }},
		{[]place{perElement, perElement, perElement, perElement, uniform}, adam},
		{[]place{perElement, perRow, perRow, rowSum, rowSum, perElement, perColumn}, func(l *rowLoop) {
			gradientSums(l, l.get(5).times(l.get(6)))
		}},
	}
	formulas = append(append(formulas, norm(perRow, rowSum)...), norm(perColumn, columnSum)...)
	if t.size == 4 {
		formulas = append(formulas, rowFormula{[]place{perElement, perElement, perElement, uniform}, drop})
	}
	rowwise("rows", t, formulas)
}

func drop(l *rowLoop) {
	kept := l.get(2).binary(opAtLeastBits, l.number(1))
	l.store(0, l.get(1).times(l.number(0)).and(kept))
}

// unit returns x̂. The operands of a norm's loops start with x, the mean and the scale.
func unit(l *rowLoop) lanes { return l.get(0).minus(l.get(1)).times(l.get(2)) }

func gradientSums(l *rowLoop, g lanes) {
	l.accumulate(3, g)
	l.accumulate(4, g.times(unit(l)))
}

// norm returns the loops for statistics that are those of rows, or of columns.
func norm(statistic, sum place) []rowFormula {
	with := func(more ...place) []place { return append([]place{perElement, statistic, statistic}, more...) }
	return []rowFormula{
		{with(sum, sum), func(l *rowLoop) {
			d := l.get(0).minus(l.get(1))
			l.accumulate(3, d)
			l.accumulate(4, d.times(d))
		}},
		{with(perElement, perColumn, perColumn), func(l *rowLoop) { l.store(3, unit(l).timesPlus(l.get(4), l.get(5))) }},
		{with(columnSum, columnSum, perElement), func(l *rowLoop) { gradientSums(l, l.get(5)) }},
		{with(perElement, perElement, perColumn, statistic, statistic), func(l *rowLoop) {
			l.store(3, l.get(4).times(l.get(5)).minus(l.get(6)).minusTimes(unit(l), l.get(7)).times(l.get(2)))
		}},
	}
}

func adam(l *rowLoop) {
	const beta1, beta2, rest1, rest2, keep, stride, root, epsilon = 0, 1, 2, 3, 4, 5, 6, 7
	g := l.get(1)
	m := l.get(2).times(l.number(beta1)).plus(g.times(l.number(rest1)))
	v := l.get(3).times(l.number(beta2)).plus(g.times(l.number(rest2)).times(g))
	l.store(2, m)
	l.store(3, v)
	step := m.times(l.number(stride)).over(v.sqrt().over(l.number(root)).plus(l.number(epsilon)))
	l.store(0, l.get(0).times(l.number(keep)).minus(step))
}
