/* libvlhgc for C++17: owners for a heap and a mutator, and roots that can be copied, moved and kept
 * in containers. The two owners convert to what the C functions take. */
#ifndef VLHGC_HPP
#define VLHGC_HPP

#include <new>
#include <stdexcept>
#include <vlhgc/runtime.h>

namespace vlhgc {

/* Throws std::runtime_error with the library's explanation. */
class heap {
  public:
    explicit heap(const char *options = nullptr) {
        vlhgc_error error;
        heap_ = vlhgc_heap_new(options, &error);
        if (!heap_)
            throw std::runtime_error(error.message);
    }
    heap(const heap &) = delete;
    heap &operator=(const heap &) = delete;
    ~heap() { vlhgc_heap_free(heap_); }
    operator vlhgc_heap *() const noexcept { return heap_; }

  private:
    vlhgc_heap *heap_;
};

/* A mutator's roots form a ring, so they may end in any order. Not for programs to use. */
struct link_ {
    void *address = nullptr;
    mutable link_ *previous = this, *next = this;

    link_() noexcept = default;
    link_(const link_ &other) noexcept : address(other.address) { follow(other); }
    link_ &operator=(const link_ &other) noexcept {
        if (this != &other) {
            leave();
            address = other.address;
            follow(other);
        }
        return *this;
    }
    ~link_() { leave(); }
    void follow(const link_ &other) noexcept {
        next = other.next;
        previous = next->previous;
        next->previous = previous->next = this;
    }
    void leave() noexcept {
        previous->next = next;
        next->previous = previous;
        previous = next = this;
    }
};

/* A pointer that keeps its object alive, and follows it. It belongs to the mutator that made it:
 * use it only where that may be used. It becomes null when the mutator ends. A move is a copy. */
template <class T> class root {
  public:
    root() noexcept = default;

    /* The result is stale after any call that Moves. */
    T *get() const noexcept { return static_cast<T *>(link.address); }
    T *operator->() const noexcept { return get(); }
    explicit operator bool() const noexcept { return link.address != nullptr; }

  private:
    friend class mutator;
    link_ link;
};

/* Attaches the calling thread for as long as it lasts. It must end before its heap does. Lack of
 * memory throws std::bad_alloc. */
class mutator {
  public:
    explicit mutator(vlhgc_heap *heap) : mutator_(vlhgc_attach(heap)) {
        if (mutator_ && (roots_ = vlhgc_root_callback(heap, "vlhgc::root", visit, &ring_)))
            return;
        if (mutator_)
            vlhgc_detach(mutator_);
        throw std::bad_alloc();
    }
    mutator(const mutator &) = delete;
    mutator &operator=(const mutator &) = delete;
    ~mutator() {
        while (ring_.next != &ring_) {
            ring_.next->address = nullptr;
            ring_.next->leave();
        }
        vlhgc_root_remove(vlhgc_heap_of(mutator_), roots_);
        vlhgc_detach(mutator_);
    }
    operator vlhgc_mutator *() const noexcept { return mutator_; }

    /* Roots an object by its plain address, whatever the heap's encoding is. */
    template <class T> root<T> hold(T *address) noexcept {
        root<T> held;
        held.link = ring_;
        held.link.address = const_cast<void *>(static_cast<const void *>(address));
        return held;
    }

    /* A zeroed object; no constructor runs. The length is that of its tail. Moves. */
    template <class T> root<T> make(vlhgc_type type, size_t length = 0) {
        void *address = vlhgc_new_array(mutator_, type, length);
        if (!address)
            throw std::bad_alloc();
        return hold(static_cast<T *>(address));
    }

  private:
    static void visit(void *data, vlhgc_visitor *visitor) {
        const link_ *ring = static_cast<link_ *>(data);
        for (link_ *link = ring->next; link != ring; link = link->next)
            vlhgc_visit_as(visitor, &link->address, VLHGC_SLOT_POINTER);
    }

    link_ ring_;
    vlhgc_mutator *mutator_;
    vlhgc_root *roots_ = nullptr;
};

} // namespace vlhgc

#endif
