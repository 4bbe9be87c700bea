/* The macros that define tiling data. Each class also records its fields, from which tilebench
 * writes the kernel's plain structure. */
#ifndef TILEBENCH_ASCENDC_HOST_TILING_DATA_H
#define TILEBENCH_ASCENDC_HOST_TILING_DATA_H

#include "types.h"

namespace tb_host {

/* Filled in as the library loads. */
inline tb_host_prototype described;
inline const char *recording; /* the address of the object whose fields are being listed */
inline int nesting;

template <size_t N> void set_text(char (&to)[N], const char *text) {
    if (snprintf(to, N, "%s", text) >= int(N))
        snprintf(described.problem, sizeof described.problem, "the name '%.40s...' is too long",
                 text);
}

/* The next place in a table. One that is full gives its last again, and spoils the prototype. */
template <class T, size_t N> T &next(T (&table)[N], int &count, const char *what) {
    if (count < int(N))
        return table[count++];
    snprintf(described.problem, sizeof described.problem, "it has more than %zu %s", N, what);
    return table[N - 1];
}

inline void add_field(const void *at, const char *name, const char *type, char kind, int size,
                      int count) {
    tb_host_field &field = next(described.fields, described.field_count, "fields of tiling data");
    field = {{}, {}, kind, int(static_cast<const char *>(at) - recording), size, count};
    set_text(field.name, name);
    set_text(field.type, type);
}

template <class T> T field(const T *at, const char *name, const char *spelling, int count) {
    constexpr bool is_struct = std::is_class<T>::value, is_real = std::is_floating_point<T>::value;
    constexpr char kind = is_struct ? 's' : is_real ? 'f' : std::is_signed<T>::value ? 'i' : 'u';
    if (recording && !nesting) {
        char integer[16];
        snprintf(integer, sizeof integer, "%sint%zu_t", kind == 'u' ? "u" : "", 8 * sizeof(T));
        const char *scope = strrchr(spelling, ':');
        const char *type = is_struct                      ? (scope ? scope + 1 : spelling)
                           : is_real                      ? (sizeof(T) == 4 ? "float" : "double")
                           : std::is_same<T, bool>::value ? "bool"
                                                          : integer;
        add_field(at, name, type, kind, sizeof(T), count);
    }
    nesting++;
    T zero{};
    nesting--;
    return zero;
}

template <class T> bool add_struct(const char *name, bool is_ours) {
    tb_host_struct &s = next(described.structs, described.struct_count, "tiling structures");
    s = {{}, is_ours, sizeof(T), described.field_count, 0};
    set_text(s.name, name);
    alignas(T) char room[sizeof(T)];
    recording = room;
    new (room) T;
    recording = nullptr;
    s.field_count = described.field_count - s.first_field;
    return true;
}

inline bool bind(const char *owner, const char *type) {
    auto &binding = next(described.bindings, described.binding_count, "tiling structures");
    set_text(binding.owner, owner);
    set_text(binding.type, type);
    return true;
}

template <class T> struct tiling_data {
    size_t GetDataSize() const {
        return sizeof(T);
    }
    void SaveToBuffer(void *buffer, size_t capacity) const {
        if (capacity >= sizeof(T))
            memcpy(buffer, static_cast<const T *>(this), sizeof(T));
    }
};

} // namespace tb_host

#define TB_HOST_TILING_DATA(name, is_ours)                                                         \
    class alignas(8) name : public tb_host::tiling_data<name> {                                    \
        static bool tb_describe() {                                                                \
            return tb_host::add_struct<name>(#name, is_ours);                                      \
        }                                                                                          \
        static inline const bool tb_described = tb_describe();                                     \
                                                                                                   \
      public:

#define BEGIN_TILING_DATA_DEF(name) TB_HOST_TILING_DATA(name, false)

#define TILING_DATA_FIELD_DEF(type, name)                                                          \
    type name##_ = tb_host::field(&name##_, #name, #type, 0);                                      \
    void set_##name(type tb_value) {                                                               \
        name##_ = tb_value;                                                                        \
    }                                                                                              \
    type get_##name() const {                                                                      \
        return name##_;                                                                            \
    }

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                                               \
    type name##_[count] = {tb_host::field(+name##_, #name, #type, count)};                         \
    void set_##name(const type *tb_values) {                                                       \
        memmove(name##_, tb_values, sizeof name##_);                                               \
    }                                                                                              \
    type *get_##name() {                                                                           \
        return name##_;                                                                            \
    }

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) type name = tb_host::field(&name, #name, #type, 0);

#define END_TILING_DATA_DEF                                                                        \
    }                                                                                              \
    ;

#define REGISTER_TILING_DATA_CLASS(owner, name)                                                    \
    inline const bool tb_bound_##owner = tb_host::bind(#owner, #name);

#endif
