"""Estimates what a subtree would be charged if it got all its parent's cases.

The subtree's own weights are already in its nodes, so only the *movers* are sent down:
the cases of the other branches, and those that meet an unknown value, whose shares
shift. Each carries its old weight as well as its new one.

Most trials are lost once a small part of the movers has arrived. So where they can,
movers come in blocks, whose rows stay in the cache all the way down.
"""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memmove

from sklearn_c45._kernels.basics.tolerances cimport larger
from sklearn_c45._kernels.pruning.estimates cimport estimated_errors
from sklearn_c45._kernels.pruning.rerouting cimport Account, sort_by_branch
from sklearn_c45._kernels.pruning.class_sums cimport add, add_node, prepare, take
from sklearn_c45._kernels.model.tree cimport LEAF, Node


cdef int gather(Trial self, Delivery* delivery) except -1 nogil:
    """Bring a delivery's two ranges together as its known one."""
    cdef size_t start = delivery.unknown - delivery.n_known
    cdef int32_t index, count = delivery.n_known + delivery.n_unknown
    if not delivery.is_last:
        start = delivery.free
        delivery.free += count
        if self.movers.size() < delivery.free:
            self.movers.resize(2 * delivery.free)
    cdef Mover* movers = self.movers.data()
    cdef Mover mover
    if start != delivery.known:
        memmove(
            movers + start, movers + delivery.known, delivery.n_known * sizeof(Mover)
        )
    for index in range(delivery.n_unknown):
        mover = movers[delivery.unknown + index]
        mover.old_weight *= delivery.old_share
        mover.new_weight *= delivery.new_share
        movers[start + delivery.n_known + index] = mover
    delivery.known, delivery.n_known = start, count
    return 0


cdef int charge_leaf(
    Trial self, const Delivery* delivery, bint more_follow
) except -1 nogil:
    """Add to the estimate what the movers change in a leaf's charge."""
    cdef const Mover* movers = &self.movers[delivery.known]
    cdef Account* account = &self.rerouter.accounts[delivery.node]
    cdef Tallier* tallier = &self.tallier
    cdef Visit* visit = NULL
    cdef double weight, total = 0.0, most = 0.0
    cdef int32_t index
    cdef ClassWeight tally
    if account.visit >= self.first_visit:
        visit = &self.visits[account.visit - self.first_visit]
        for tally in visit.tallies:
            add(tallier, tally.label, tally.weight)
        self.estimate -= visit.charge
    else:
        add_node(tallier, self.rerouter.tree, &self.rerouter.tree.nodes[delivery.node])
        self.estimate -= account.estimate
        if more_follow:
            visit = new_visit(self, account)
    for index in range(delivery.n_known):
        weight = movers[index].new_weight - movers[index].old_weight
        add(tallier, movers[index].label, weight)
    if more_follow:
        visit.tallies.resize(tallier.n_met)
    for index in range(tallier.n_met):
        weight = larger(take(tallier, tallier.labels[index]), 0.0)
        total += weight
        most = larger(most, weight)
        if more_follow:
            visit.tallies[index] = ClassWeight(weight, tallier.labels[index])
    tallier.n_met = 0
    cdef double charge = estimated_errors(&self.confidence, total, total - most)
    self.estimate += charge
    if more_follow:
        visit.charge = charge
    return 0


cdef Visit* new_visit(Trial self, Account* account) except NULL nogil:
    cdef size_t position = self.next_visit - self.first_visit
    if position == self.visits.size():
        self.visits.resize(position + 1)
    account.visit = self.next_visit
    self.next_visit += 1
    return &self.visits[position]


cdef int pass_on(Trial self, const Delivery* delivery) except -1 nogil:
    """Queue a delivery for each child of a test that gets movers."""
    cdef Mover* movers = &self.movers[delivery.known]
    sort_by_branch(self.rerouter, delivery.node, movers, delivery.n_known)
    cdef const Node* node = &self.rerouter.tree.nodes[delivery.node]
    cdef const int32_t* bounds = self.rerouter.bounds.data()
    cdef int32_t branch, index, n_known = bounds[node.n_children]
    cdef size_t position, first = self.deliveries.size(), longest = first
    cdef double old_known = 0.0, new_known = 0.0
    cdef Delivery part
    part.n_unknown, part.unknown = delivery.n_known - n_known, delivery.known + n_known
    part.free, part.is_last = delivery.free, False
    for branch in range(node.n_children):
        part.node = node.first_child + branch
        part.known = delivery.known + bounds[branch]
        part.n_known = bounds[branch + 1] - bounds[branch]
        if part.n_unknown:
            part.old_share = part.new_share = self.rerouter.accounts[part.node].known
            for index in range(bounds[branch], bounds[branch + 1]):
                part.new_share += movers[index].new_weight - movers[index].old_weight
            part.new_share = larger(part.new_share, 0.0)
            old_known += part.old_share
            new_known += part.new_share
        if part.n_known or part.n_unknown and part.old_share > 0:
            self.deliveries.push_back(part)
            if part.n_known > self.deliveries[longest].n_known:
                longest = self.deliveries.size() - 1
    if part.n_unknown:
        for position in range(first, self.deliveries.size()):
            self.deliveries[position].old_share /= old_known
            self.deliveries[position].new_share /= new_known
        part = self.deliveries[longest]
        part.is_last = True
        self.deliveries[longest] = self.deliveries[first]
        self.deliveries[first] = part
    return 0


@cython.final
cdef class Trial:
    def __cinit__(self, Rerouter rerouter not None, Confidence confidence):
        self.rerouter, self.confidence = rerouter, confidence
        prepare(&self.tallier, rerouter.tree.n_values)
        self.next_visit = 1  # an account's 0 stands for none

    cdef void begin(self, int32_t node) noexcept nogil:
        self.node, self.estimate = node, self.rerouter.accounts[node].estimate
        self.first_visit = self.next_visit

    cdef double send(
        self, int32_t n_movers, bint more_follow, double give_up
    ) except? -1 nogil:
        """Return the estimate with a block of movers, or infinity once it passes
        `give_up`, which makes sense only if no leaf's charge can fall.

        If any may be unknown at a test, all the movers must come in one block.
        """
        self.deliveries.assign(
            1, Delivery(self.node, n_movers, 0, True, 0, 0, n_movers, 0, 0)
        )
        cdef Delivery delivery
        while not self.deliveries.empty():
            delivery = self.deliveries.back()
            self.deliveries.pop_back()
            if delivery.n_unknown:
                gather(self, &delivery)
            if self.rerouter.tree.nodes[delivery.node].kind != LEAF:
                pass_on(self, &delivery)
                continue
            charge_leaf(self, &delivery, more_follow)
            if self.estimate > give_up:
                return INFINITY
        return self.estimate
