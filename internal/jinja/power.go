package jinja

import (
	"math"
	"math/big"
)

const (
	powerCost      = 1000 // steps
	powerPrecision = 192  // bits
)

// power returns the float nearest to x**y. math.Pow is often off in the last digit, and differs between machines.
func power(x, y float64) float64 {
	switch {
	case x == 0 && y < 0 && isFinite(y):
		fail("division by zero")
	case x == 0 || y == 0 || math.Abs(x) == 1 && y == math.Trunc(y) || !isFinite(x) || !isFinite(y):
		return math.Pow(x, y)
	case x < 0 && y != math.Trunc(y):
		refuse("a complex number", "a negative base needs a whole exponent")
	}
	sign := 1.0
	if x < 0 && math.Mod(y, 2) != 0 {
		sign = -1
	}
	x = math.Abs(x)
	var result float64
	switch size := y * math.Log2(x); {
	case size > 1100:
		result = math.Inf(1)
	case size < -1100:
	case y == math.Trunc(y) && y > 0 && y <= 64: // exact, so that a tie is rounded as one
		product := new(big.Float).SetPrec(53 * 64).SetInt64(1)
		for range int(y) {
			product.Mul(product, big.NewFloat(x))
		}
		result, _ = product.Float64()
	default:
		logarithm := preciseLog(x)
		result, _ = preciseExp(logarithm.Mul(logarithm, precise(y))).Float64()
	}
	return sign * checkOverflow(result)
}

func precise(f float64) *big.Float { return new(big.Float).SetPrec(powerPrecision).SetFloat64(f) }

// preciseExp sums the series for a small fraction of x, and squares its way back.
func preciseExp(x *big.Float) *big.Float {
	const halvings, terms = 20, 18
	small := precise(0).SetMantExp(x, -halvings)
	sum, term := precise(1), precise(1)
	for i := 1; i <= terms; i++ {
		term.Quo(term.Mul(term, small), precise(float64(i)))
		sum.Add(sum, term)
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// preciseLog refines an estimate by Newton's method, which doubles its digits in each round.
func preciseLog(x float64) *big.Float {
	estimate := precise(math.Log2(x) * math.Ln2)
	for range 3 {
		estimate.Add(estimate, precise(0).Quo(precise(x), preciseExp(estimate)))
		estimate.Sub(estimate, precise(1))
	}
	return estimate
}
