//! Guesses how a check should call each function of a file, from the function's parameters.

use crate::definitions::{Definition, definitions, scalar_type};

#[derive(Clone, Debug, PartialEq)]
pub struct SuggestedCall {
    pub function: String,
    /// The values of the flags of those names.
    pub call: String,
    pub ty: Option<String>,
    pub limbs: Option<&'static str>,
}

impl SuggestedCall {
    /// One for each function that is no kernel.
    pub fn all_in(source: &str) -> Vec<Self> {
        let is_kernel =
            |it: &Definition| it.result.iter().any(|word| ["kernel", "__kernel", "__global__"].contains(&&**word));
        definitions(source).iter().filter(|it| !is_kernel(it) && !it.parameters.is_empty()).map(Self::of).collect()
    }

    fn of(Definition { name, result, parameters }: &Definition) -> Self {
        let is_const = |ty: &[String]| ty.iter().any(|word| word == "const");
        let (returns, has_const) =
            (!result.iter().any(|word| word == "void"), parameters.iter().any(|it| is_const(&it.ty)));
        let has_limbs = parameters.iter().all(|it| it.is_pointer || it.is_reference)
            || parameters.iter().any(|it| it.is_pointer && is_const(&it.ty));
        let (mut results, mut operands) = ("rstu".chars().skip((returns && !has_limbs).into()), 'a'..='h');
        let (mut arguments, mut types, mut has_result) = (Vec::new(), Vec::new(), false);
        for (at, it) in parameters.iter().enumerate() {
            // Where nothing is `const`, only the first of several arrays is taken for a result.
            let is_result =
                (it.is_pointer || it.is_reference) && !is_const(&it.ty) && (has_const || !has_limbs || at == 0);
            let letter = match it.name.to_lowercase().as_str() {
                _ if is_result => results.next(),
                "m" | "p" | "mod" | "modulus" if at > 1 => Some('m'),
                _ => operands.next(),
            };
            let letter = letter.unwrap_or('…');
            arguments.push(format!("{}{letter}", if it.is_pointer && !has_limbs { "&" } else { "" }));
            types.extend(scalar_type(&it.ty).filter(|_| !is_result).map(|ty| (letter, ty)));
            has_result |= is_result;
        }
        let assigned = match (returns, has_limbs && has_result) {
            (false, _) => "",
            (true, true) => "carry = ",
            (true, false) => "r = ",
        };
        let ty = match &types[..] {
            [(_, first), rest @ ..] if rest.iter().all(|(_, ty)| ty == first) => Some(first.clone()),
            _ => Some(Vec::from_iter(types.iter().map(|(letter, ty)| format!("{letter}={ty}"))).join(",")),
        };
        Self {
            function: name.clone(),
            call: format!("{assigned}{name}({})", arguments.join(", ")),
            limbs: (has_limbs && types.first().is_some_and(|(_, ty)| ty == "ulong")).then_some("u64"),
            ty: ty.filter(|ty| !has_limbs && !ty.is_empty()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_follow_from_parameters() {
        let source = "#define F(x) { x }\n// void gone(int a) {}\n\
            __device__ __forceinline__ float gelu(float x) { if (x) { return 0; } else if (x) { } return x; }\n\
            __device__ uint32_t add(uint32_t *r, const uint32_t *a,\n const uint32_t *b) {}\n\
            static void mul(ulong out[4], ulong x[4], ulong y[4], ulong p[4]) {}\n\
            float split(float x, unsigned char n, float *rest) {}\n\
            __global__ void __launch_bounds__(64) all(float *x) {}\nvoid declared(int a);";
        let found = SuggestedCall::all_in(source);
        let found = Vec::from_iter(found.iter().map(|it| (&*it.call, it.ty.as_deref(), it.limbs)));
        let expected = [
            ("r = gelu(a)", Some("float"), None),
            ("carry = add(r, a, b)", None, None),
            ("mul(r, a, b, m)", None, Some("u64")),
            ("r = split(a, b, &s)", Some("a=float,b=uchar"), None),
        ];
        assert_eq!(found, expected);
    }
}
