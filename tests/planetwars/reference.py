"""Planet Wars and its evaluation, written plainly, one number at a time. It shares no code with the package."""

import itertools
import math
import random

from gametheory.games import planetwars as pw


def trip(planets, a, b):
    return math.ceil(math.dist(planets[a][:2], planets[b][:2]))


def fight(owner, ships, growth, arriving):
    """The owner and ships a turn later, and player 1's score for that turn."""
    forces = {0: 0, 1: arriving[1], 2: arriving[2]}
    forces[owner] += ships + (growth if owner else 0)
    (most, strongest), (second, _), _ = sorted(((n, who) for who, n in forces.items()), reverse=True)
    holder, left = strongest if most > second else owner, most - second
    if owner:
        return holder, left, growth if owner == 1 else -growth
    spent = {who: forces[who] - (left if holder == who else 0) for who in (1, 2)}
    return holder, left, spent[2] - spent[1]


class Future:
    """Lists by [planet][turn]: (owner, ships), the ships that leave, and each player's arrivals."""

    def __init__(self, state, moves, horizon):
        self.planets, self.horizon = state.planets, horizon
        self.held = [[(planet.owner, planet.ships)] for planet in self.planets]
        self.leaving = [[0] * (horizon + 1) for _ in self.planets]
        self.arriving = [[{1: 0, 2: 0} for _ in range(horizon + 1)] for _ in self.planets]
        for fleet in state.fleets:
            self.land(fleet.owner, fleet.target, fleet.turns_left, fleet.ships)
        for t in range(horizon):
            for player, move in zip((1, 2), moves, strict=True):
                for source, target, ships, delay in move:
                    if delay == t and self.held[source][t][0] == player:
                        sent = min(ships, self.held[source][t][1] - self.leaving[source][t])
                        self.leaving[source][t] += sent
                        self.land(player, target, t + trip(self.planets, source, target), sent)
            for p, planet in enumerate(self.planets):
                owner, ships = self.held[p][t]
                after = fight(owner, ships - self.leaving[p][t], planet.growth, self.arriving[p][t + 1])
                self.held[p].append(after[:2])
        self.gone = {(who, p): self.surplus_by_turn(who, p) for who in (1, 2) for p in range(len(self.planets))}

    def land(self, player, target, turn, ships):
        if turn <= self.horizon:
            self.arriving[target][turn][player] += ships

    def surplus_by_turn(self, player, p):
        """All the surplus that can have left by each turn."""
        left = {t: n - self.leaving[p][t] for t, (owner, n) in enumerate(self.held[p]) if owner == player}
        gone = [0]
        for t in range(self.horizon + 1):
            retaken = [self.held[p][later][1] - 1 for later in left if later > t and later - 1 not in left]
            gone.append(min([n for later, n in left.items() if later >= t] + retaken) if t in left else gone[-1])
        return gone[1:]

    def reach(self, player, p, turn, departure):
        starts = ((q, turn - trip(self.planets, q, p)) for q in range(len(self.planets)) if q != p)
        return sum(self.gone[player, q][start] for q, start in starts if start >= departure)

    def capture(self, p):
        return next(((t, owner) for t, (owner, _) in enumerate(self.held[p]) if owner), (0, 0))

    def full_attack(self, p, departures, earliest):
        """The score, and the owner and ships on each turn."""
        (owner, ships), score, landed = self.held[p][0], 0, {1: 0, 2: 0}
        held = [(owner, ships)]
        for t in range(1, self.horizon + 1):
            if owner == self.held[p][t - 1][0]:
                ships = max(0, ships - self.leaving[p][t - 1])
            reach = {who: self.reach(who, p, t, departures[who - 1]) * (t >= earliest) for who in (1, 2)}
            arriving = {who: self.arriving[p][t][who] + reach[who] - landed[who] for who in (1, 2)}
            owner, ships, gain = fight(owner, ships, self.planets[p].growth, arriving)
            score, landed, held = score + gain, reach, [*held, (owner, ships)]
        return score, held


def evaluate(state, first, second, settings, horizon, exact=False):
    future, idle = Future(state, (first, second), horizon), Future(state, ((), ()), horizon)
    score, pressure, delay = 0, 0, settings.positional_departure
    for p in range(len(state.planets)):
        for (player, sign), (t, (owner, ships)) in itertools.product([(1, 1), (2, -1)], enumerate(idle.held[p])):
            defenders = idle.reach(player, p, t - delay, 0) + (-ships if owner == 3 - player else ships)
            if not exact and idle.reach(3 - player, p, t, 0) > defenders:
                pressure += sign * future.reach(player, p, t, delay)
            if state.planets[p].owner != player:
                score -= sign * settings.flight_cost * t * future.arriving[p][t][player]
        for t, (owner, ships) in enumerate(future.full_attack(p, (delay, 0), 0)[1] if exact else []):
            pressure -= ships * (owner == 2) * (1 - t / (horizon + 1))
        capture, taker = future.capture(p)
        if taker:
            cases = (0, capture, capture + 1) if capture and settings.sniping else (0,)
            scores = [
                future.full_attack(p, settings.earliest_departure, max(t, settings.earliest_arrival))[0] for t in cases
            ]
            worst = min(scores) if taker == 1 else max(scores)
            score += worst - settings.wary * max(0, worst - future.full_attack(p, (0, 0), horizon + 1)[0])
        else:
            score += sum(arriving[2] - arriving[1] for arriving in future.arriving[p])
    most_ships = sum(p.ships + p.growth * horizon for p in state.planets) + sum(f.ships for f in state.fleets)
    return score + settings.positional_weight * pressure / (max(1, most_ships) * len(state.planets) * (horizon + 1))


def random_state(seed, scale=1):
    """A small, crowded position, with counts so low that ties and three-way fights are common."""
    draw = random.Random(seed)
    places = draw.sample([(x, y) for x in range(7) for y in range(7)], draw.randint(3, 7))
    owners = [1, 2] + [draw.randint(0, 2) for _ in places]
    lines = [
        f"P {x} {y} {owners[k]} {scale * draw.randint(0, 12)} {scale * draw.randint(0, 3)}"
        for k, (x, y) in enumerate(places)
    ]
    for _ in range(draw.randint(0, 8)):
        source, target = draw.sample(range(len(places)), 2)
        lines.append(f"F {draw.randint(1, 2)} {scale * draw.randint(1, 12)} {source} {target} 9 {draw.randint(1, 9)}")
    return pw.parse("\n".join(lines))


def random_move(draw, state, player):
    """Legal orders for now, and wild ones for later."""
    left, orders = state.ships.tolist(), []
    for _ in range(draw.randint(0, 4)):
        source, target = draw.sample(range(len(left)), 2)
        if state.owner[source] == player and draw.random() < 0.6:
            orders.append((source, target, draw.randint(0, left[source]), 0))
            left[source] -= orders[-1][2]
        else:
            orders.append((source, target, draw.randint(1, int(state.ships.max()) + 1), draw.randint(1, 14)))
    return orders
