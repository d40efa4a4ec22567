package builtin

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/tilewire/tilewire/world"
)

const (
	bareDamage     = 5
	attackCooldown = 500 * time.Millisecond
	criticalOneIn  = 10

	attackAt world.Var[time.Time] = "tilewire.attackAt"
)

func attack(w *world.World, player *world.Entity, v world.Value) world.Refusal {
	monster, reason := target(w, player, v, world.TypeMonster)
	if reason != world.OK {
		return reason
	}
	if monster.Health() == 0 {
		return world.Invalid
	}
	if !begin(w, player, attackAt, attackCooldown) {
		return world.Cooldown
	}
	strike(w, player, monster, bareDamage+worn(w, player).Damage)
	return world.OK
}

func useAbility(w *world.World, player *world.Entity, v world.Value) world.Refusal {
	pair, ok := v.Pair()
	id, at := pair.X, w.Entity(pair.Y)
	record, known := w.Resources().Abilities[id]
	ability := record.Fields
	if !ok || !known || at == nil || at.Health() == 0 || !at.VisibleTo(player.Character()) {
		return world.Invalid
	}
	hurts, heals := ability.Damage > 0 && at.Type() == world.TypeMonster, ability.Heal > 0 && at.Type() == world.TypePlayer
	switch {
	case !hurts && !heals && ability.Damage+ability.Heal > 0:
		return world.Invalid
	case at.Distance(player.Tile()) > ability.Range:
		return world.OutOfRange
	case !begin(w, player, abilityAt(id), abilityCooldown(ability)):
		return world.Cooldown
	}
	w.Announce(world.Event{Kind: "ability", Tile: player.Tile(), Source: player.ID(), Target: at.ID(), Resource: id})
	if hurts {
		strike(w, player, at, ability.Damage)
	} else if heals {
		heal(w, player, at, ability.Heal, 0)
	}
	return world.OK
}

// abilityAt is the Var that holds when a player can next use an ability.
func abilityAt(id int) world.Var[time.Time] {
	return world.Var[time.Time]("tilewire.abilityAt." + strconv.Itoa(id))
}

func abilityCooldown(ability world.Ability) time.Duration { return seconds(ability.Cooldown, 1) }

// strike may be critical, which doubles it. Armor never stops a blow entirely.
func strike(w *world.World, attacker, victim *world.Entity, damage int) {
	critical := w.Random(criticalOneIn) == 0
	if critical {
		damage *= 2
	}
	w.Hurt(victim, attacker, max(1, damage-worn(w, victim).Armor), critical)
}

func heal(w *world.World, healer, patient *world.Entity, amount, item int) {
	before := patient.Health()
	patient.SetHealth(before + amount)
	w.Announce(world.Event{
		Kind: "heal", Tile: patient.Tile(), Source: healer.ID(), Target: patient.ID(), Damage: patient.Health() - before, Resource: item,
	})
}

// worn adds up an entity's equipment.
func worn(w *world.World, e *world.Entity) (sum world.Item) {
	for slot := 1; slot <= world.EquipmentSlots; slot++ {
		if id := e.Equipment(slot); id != 0 {
			item := w.Resources().Items[id].Fields
			sum.Damage += item.Damage
			sum.Armor += item.Armor
		}
	}
	return sum
}

func countKill(w *world.World, victim, killer *world.Entity) {
	if victim.Type() != world.TypeMonster || killer == nil || killer.Type() != world.TypePlayer {
		return
	}
	medals := w.Resources().Medals
	for _, monster := range [...]int{0, victim.Resource()} { // 0 counts them all
		kills := world.Var[int]("tilewire.kills." + strconv.Itoa(monster))
		kills.Set(killer, kills.Get(killer)+1)
		for _, id := range slices.Sorted(maps.Keys(medals)) {
			if medal := medals[id].Fields; medal.Monster == monster && medal.Kills > 0 && kills.Get(killer) >= medal.Kills {
				killer.Award(id)
			}
		}
	}
}
