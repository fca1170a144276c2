//! Makes the value of each of a kernel's parameters. Several arguments with one index are the members of a struct.

/// A member is aligned to its size, up to this. That is so for every scalar, pointer and vector of CUDA's.
const MAX_ALIGNMENT: usize = 16;

/// The `arguments` are in order, each with the index of its parameter. Members are laid out as C does.
pub fn parameter_values(arguments: &[(u32, Vec<u8>)]) -> Vec<(u32, Vec<u8>)> {
    let alignment = |member: &[u8]| 1 << (member.len() | MAX_ALIGNMENT).trailing_zeros();
    let value_of = |members: &[(u32, Vec<u8>)]| {
        let mut value = Vec::new();
        for (_, member) in members {
            value.resize(value.len().next_multiple_of(alignment(member)), 0);
            value.extend(member);
        }
        let whole = members.iter().map(|(_, member)| alignment(member)).max().unwrap_or(1);
        value.resize(value.len().next_multiple_of(whole), 0);
        (members[0].0, value)
    };
    arguments.chunk_by(|one, next| one.0 == next.0).map(value_of).collect()
}
