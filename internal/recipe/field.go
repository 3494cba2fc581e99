package recipe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// Field describes a field of [Settings], by these tags:
//
//	name          the name of its flag, and of its key in a checkpoint
//	help          the help of its flag, with the placeholder for the value in <>
//	for:"some"    only some models have it: see [Model.Has]
//	min, max      the range of an int, by default from 0 to the greatest int32
//	above, below  the open bounds of a float64, which is finite and never negative
//
// The bounds keep the products of sizes, and the Go memory of the layers, in reach.
type Field struct {
	Name string
	// Help is in the form that package flag takes.
	Help string
	// Optional tells that only some models have the setting.
	Optional bool

	field reflect.StructField
}

// Fields describes all the fields of [Settings], in order.
var Fields = func() (fields []Field) {
	quote := strings.NewReplacer("<", "`", ">", "`")
	for f := range reflect.TypeFor[Settings]().Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("name"), ",")
		fields = append(fields, Field{name, quote.Replace(f.Tag.Get("help")), f.Tag.Get("for") == "some", f})
	}
	return fields
}()

// Value returns the field in s, which can be set.
func (f Field) Value(s *Settings) reflect.Value {
	return reflect.ValueOf(s).Elem().FieldByIndex(f.field.Index)
}

// Choices lists the values that the field takes, or is nil if they are not a list.
func (f Field) Choices() []string { return choices[f.Name] }

// CheckChoice refuses a value that is not one of a setting's choices.
func CheckChoice(setting, value string) error {
	if !slices.Contains(choices[setting], value) {
		return errs.Argument("%s is %q, which is not one of %q", setting, value, choices[setting])
	}
	return nil
}

func (f Field) checkApplies(s Settings) error {
	switch v := f.Value(&s); {
	case s.Has(f):
		return f.Check(s)
	case v.IsZero():
		return nil
	case v.Kind() == reflect.String:
		return errs.Argument("%s is %.100q, but does not apply to %s", f.Name, v, s.Model)
	default:
		return errs.Argument("%s is %v, but does not apply to %s", f.Name, v, s.Model)
	}
}

// Check refuses a value of the field in s that no model takes.
func (f Field) Check(s Settings) error {
	switch v := f.Value(&s).Interface().(type) {
	case string:
		if f.Name == "metric" && v != "" {
			return checkMetric(v)
		}
		if f.Choices() != nil {
			return CheckChoice(f.Name, v)
		}
	case int:
		if least, most := int(f.bound("min", 0)), int(f.bound("max", math.MaxInt32)); v < least || v > most {
			return errs.Argument("%s is %d, which is not from %d to %d", f.Name, v, least, most)
		}
	case float64:
		return f.checkFloat(v)
	case uint64, bool:
	default:
		return errs.Argument("%s has the type %T, for which there is no check", f.Name, v)
	}
	return nil
}

func (f Field) checkFloat(v float64) error {
	if v >= 0 && v <= math.MaxFloat32 && v > f.bound("above", -1) && v < f.bound("below", math.Inf(1)) {
		return nil
	}
	allowed := "from 0"
	if above := f.field.Tag.Get("above"); above != "" {
		allowed = "above " + above
	}
	if below := f.field.Tag.Get("below"); below != "" {
		allowed += " and below " + below
	}
	return errs.Argument("%s is %v, which is not a finite number %s", f.Name, v, allowed)
}

func (f Field) bound(tag string, otherwise float64) float64 {
	v, _ := strconv.ParseFloat(cmp.Or(f.field.Tag.Get(tag), fmt.Sprint(otherwise)), 64) // The tests try every bound.
	return v
}

// stored is [Settings] with its names as JSON tags. They cannot be on the struct itself, since
// train.Settings shares its tags, and the JSON that users make of that has the names of the fields.
var stored = func() reflect.Type {
	var fields []reflect.StructField
	for _, f := range Fields {
		f.field.Tag = reflect.StructTag("json:" + strconv.Quote(f.field.Tag.Get("name")))
		fields = append(fields, f.field)
	}
	return reflect.PointerTo(reflect.StructOf(fields))
}()

// MarshalJSON implements [json.Marshaler], in the form that a checkpoint has.
func (s Settings) MarshalJSON() ([]byte, error) {
	return json.Marshal(reflect.ValueOf(&s).Convert(stored).Interface())
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Settings) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(text, reflect.ValueOf(s).Convert(stored).Interface())
}

// table gives each choice of a setting its meaning, so that none can lack one.
type table[V any] []struct {
	name  string
	value V
}

func (t table[V]) names() (names []string) {
	for _, row := range t {
		names = append(names, row.name)
	}
	return names
}

// get takes a name that [Settings.Check] has passed.
func (t table[V]) get(name string) V { return t[slices.Index(t.names(), name)].value }
