package train_test

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/train"
)

//go:embed settings.go
var settingsSource string

// The struct is declared in an internal package, so go doc shows only the comment.
func TestTheCommentOnSettingsHasEveryField(t *testing.T) {
	for field := range reflect.TypeFor[train.Settings]().Fields() {
		if item := fmt.Sprintf("//   - %s (%v)", field.Name, field.Type); !strings.Contains(settingsSource, item) {
			t.Errorf("it lacks %q", item)
		}
	}
}

func TestAUsersJSONHasTheNamesOfTheFields(t *testing.T) {
	var s train.Settings
	if err := json.Unmarshal([]byte(`{"WeightDecay": 0.5}`), &s); err != nil || s.WeightDecay != 0.5 {
		t.Errorf("got %+v and %v", s, err)
	}
}

func TestEveryChoiceTrainsDifferently(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		g := measuredRing()
		for node := range ringNodes { // An indicator tells auto from columns, and two neighbours the aggregators apart.
			g.Features.Dense.Values[3*node+1] = float32(node % 2)
		}
		g.Adjacency = must(g.Adjacency.Symmetrize())
		for _, field := range recipe.Fields {
			if field.Name == "model" || field.Name == "hide" {
				continue
			}
			choiceOf := map[float64]string{}
			for _, choice := range field.Choices() {
				s := small("sage", 52, func(s *train.Settings) { field.Value((*recipe.Settings)(s)).SetString(choice) })
				loss := classify(c, g, s, train.Options{}).Last.Loss
				if other, ok := choiceOf[loss]; ok {
					c.Errorf("%s: %s and %s give the same loss", field.Name, other, choice)
				}
				choiceOf[loss] = choice
			}
		}
	})
}
