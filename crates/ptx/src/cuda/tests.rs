use super::*;

fn translated(source: &str, call: &str) -> Result<String, String> {
    let text = format!("#line 1 \"f.cu\"\n{source}\nvoid {CALL}(void) {{ {call}; }}");
    let translation = translate(&text, &["a".into(), "r".into()]).map_err(|error| error.to_string())?;
    let lines = translation.source.lines().filter(|line| !line.starts_with("#line"));
    let words = lines.chain([&*translation.call]).flat_map(str::split_whitespace);
    Ok(Vec::from_iter(words).join(" "))
}

#[test]
fn each_habit_of_cuda_has_its_spelling() {
    let rows = [
        (
            "extern \"C\" __device__ inline unsigned long long f() { return 1ULL; }",
            "unsigned long f_cu() { return 1UL; }",
        ),
        (
            "int f(int x) { return static_cast<int>(x) + int(x); }",
            "int f_cu(int x) { return ((int)(x)) + ((int)(x)); }",
        ),
        (
            "void g(int &x) { x++; } void f(int &y) { g(y); }",
            "void g_cu(int *x) { (*x)++; } void f_cu(int *y) { g_cu(&((*y))); }",
        ),
        ("struct fe { int x; }; fe f() { }", "typedef struct fe fe; struct fe { int x; }; fe f_cu() { }"),
        (
            "namespace n { constexpr int N = 8; } int f() { return n::N; }",
            "constant const int N = 8; int f_cu() { return N; }",
        ),
        ("__constant__ int P[] = {1}; int f() { return P[0]; }", "int f_cu() { int P[] = {1}; { return P[0]; }}"),
        ("__constant__ int P[] = {1}; int f(int *P) { return P[0]; }", "int f_cu(int *P) { return P[0]; }"),
        (
            "namespace p { int g() { } } namespace q { long g() { } int h() { g(); } } int f() { p::g(); q::h(); }",
            "int p__g_cu() { } long q__g_cu() { } int h_cu() { q__g_cu(); } int f_cu() { p__g_cu(); h_cu(); }",
        ),
        (
            "namespace n { const int P = 7; } int f() { int P = 1; return P + n::P; }",
            "constant const int n__P = 7; int f_cu() { int P = 1; return P + n__P; }",
        ),
        ("void f() { int half; }", "void f_cu() { int half_cu; }"),
        ("void f(); __device__ void f(int x) { }", "void f_cu(int x) { }"),
    ];
    for (source, expected) in rows {
        assert_eq!(translated(source, "f()").unwrap(), format!("{expected} f_cu();"));
    }
}

#[test]
fn what_cannot_be_said_is_refused_only_where_the_call_needs_it() {
    let rows = [
        ("template <int N = 4> void f() { }", "`f` is a template"),
        ("class big { int x; };\nvoid f() { big b; }", "`big` is a class"),
        ("struct big { __device__ int get() { } };\nvoid f() { big b; }", "`big` is a class"),
        ("__global__ void f() { }", "`f` is a kernel"),
        ("void f() { int i = threadIdx.x; }", "uses `threadIdx`"),
        ("__constant__ int P[8];\nvoid f() { g(P); }", "`P` has no value"),
        ("void f(int x = 1) { }", "default argument"),
        ("void f(int (&x)[4]) { g(sizeof(x)); }", "the size of a pointer"),
        ("void f(int x) { auto carry = x < 1; }", "write `bool`"),
        ("void f(bool x) { } void f(int x) { }", "another overload"),
    ];
    for (source, why) in rows {
        let refusal = translated(source, "f()").unwrap_err();
        assert!(refusal.starts_with("f.cu:1: ") && refusal.contains(why), "{refusal}");
        assert_eq!(translated(source, "r = a").unwrap(), "r = a;");
    }
}
