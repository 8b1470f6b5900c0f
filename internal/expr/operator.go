package expr

import (
	"math/big"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/funcs"
	"github.com/factmill/factmill/inventory/value"
)

type conditional struct {
	place
	test, yes, no node
}

func (c *conditional) eval(env *Env) (value.Value, error) { return env.forced(c) }

func (c *conditional) point(env *Env) (Operand, error) {
	truth, err := env.condition(c.test)
	if err != nil {
		return Operand{}, err
	}
	if truth {
		return env.point(c.yes)
	}
	return env.point(c.no)
}

type not struct {
	place
	operand node
}

func (n *not) eval(env *Env) (value.Value, error) {
	truth, err := env.condition(n.operand)
	return value.NewBool(!truth).At(&n.at), err
}

type binary struct {
	place
	operator    *hclsyntax.Operation
	left, right node
}

func (b *binary) eval(env *Env) (value.Value, error) {
	v, err := b.apply(env)
	return v.At(&b.at), err
}

func (b *binary) apply(env *Env) (value.Value, error) {
	switch b.operator {
	case hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr:
		truth, err := env.condition(b.left)
		if err == nil && truth == (b.operator == hclsyntax.OpLogicalAnd) {
			truth, err = env.condition(b.right)
		}
		return value.NewBool(truth), err
	case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
		left, err := b.left.eval(env)
		if err != nil {
			return left, err
		}
		right, err := b.right.eval(env)
		return value.NewBool(value.Equal(left, right) == (b.operator == hclsyntax.OpEqual)), err
	}
	left, err := env.number(b.left)
	if err != nil {
		return left, err
	}
	right, err := env.number(b.right)
	if err != nil {
		return right, err
	}
	return b.calculate(left, right)
}

func (env *Env) number(n node) (value.Value, error) {
	v, err := n.eval(env)
	if err != nil {
		return v, err
	}
	number, err := funcs.ToNumber(v)
	if err != nil || !number.IsFinite() {
		return v, recoverable(diag.Errorf(n.origin().Pos, "this operator needs a number, but got %s", v.Brief())).
			Hintf(`join strings with "${a}${b}", lists with concat() and maps with merge()`)
	}
	return number, nil
}

// calculate works in exact fractions, so that integers of any size stay exact and 0.1 + 0.2 is 0.3.
func (b *binary) calculate(left, right value.Value) (value.Value, error) {
	x, y := fraction(left), fraction(right)
	switch b.operator {
	case hclsyntax.OpLessThan:
		return value.NewBool(x.Cmp(y) < 0), nil
	case hclsyntax.OpLessThanOrEqual:
		return value.NewBool(x.Cmp(y) <= 0), nil
	case hclsyntax.OpGreaterThan:
		return value.NewBool(x.Cmp(y) > 0), nil
	case hclsyntax.OpGreaterThanOrEqual:
		return value.NewBool(x.Cmp(y) >= 0), nil
	case hclsyntax.OpAdd:
		x.Add(x, y)
	case hclsyntax.OpSubtract:
		x.Sub(x, y)
	case hclsyntax.OpMultiply:
		x.Mul(x, y)
	default:
		if y.Sign() == 0 {
			return value.Value{}, b.errorf("division by zero").Hintf("test the divisor first")
		}
		quotient := new(big.Rat).Quo(x, y)
		if b.operator == hclsyntax.OpDivide {
			x = quotient
			break
		}
		whole := quotient.SetInt(new(big.Int).Quo(quotient.Num(), quotient.Denom()))
		x.Sub(x, whole.Mul(whole, y))
	}
	if x.IsInt() {
		return value.NewBigInt(x.Num()), nil
	}
	f, _ := x.Float64()
	return value.NewFloat(f), nil
}

func fraction(number value.Value) *big.Rat {
	if n, ok := number.Int64(); ok {
		return new(big.Rat).SetInt64(n)
	}
	r, _ := new(big.Rat).SetString(number.Text())
	return r
}
