//! The contents of an argument, kept as compactly as the file wrote them.

use clarith_arith::float::Format;
use clarith_arith::operands::Random;
use clarith_arith::{Type, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    pub ty: Type,
    /// Components in each element: 1, or a vector's width.
    pub width: usize,
    pub elements: usize,
    pub fill: Fill,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fill {
    /// The bytes of some components, repeated as often as it takes.
    Listed(Vec<u8>),
    Random,
    /// Uniformly random, from the first value to the second.
    Between(Box<[Value; 2]>),
    /// An output that must be what the simulator gives.
    Simulated,
}

impl Data {
    /// A 3-vector has three components and the room of four.
    fn stride(&self) -> usize {
        self.width.next_power_of_two()
    }

    pub fn components(&self) -> usize {
        self.elements * self.width
    }

    /// The size in bytes on the device.
    pub fn size(&self) -> usize {
        self.elements.saturating_mul(self.stride() * self.ty.bytes())
    }

    /// Where a component lies on the device.
    pub fn offset(&self, component: usize) -> usize {
        (component / self.width * self.stride() + component % self.width) * self.ty.bytes()
    }

    pub(super) fn is_all_zeros(&self) -> bool {
        matches!(&self.fill, Fill::Listed(bytes) if bytes.iter().all(|&byte| byte == 0))
    }

    /// `None` unless the data is listed.
    pub fn listed(&self, component: usize) -> Option<Value> {
        let Fill::Listed(bytes) = &self.fill else {
            return None;
        };
        Some(Value::from_bytes(self.ty, &bytes[component * self.ty.bytes() % bytes.len()..]))
    }

    /// A component of `memory`, which is laid out as on the device.
    pub fn read(&self, memory: &[u8], component: usize) -> Value {
        Value::from_bytes(self.ty, &memory[self.offset(component)..])
    }

    /// The data as it is laid out on the device.
    pub fn bytes(&self, random: &mut Random) -> Vec<u8> {
        match &self.fill {
            Fill::Random => {
                let mut memory = vec![0; self.size()];
                random.fill(&mut memory);
                memory
            }
            Fill::Listed(listed) => self.laid_out(listed),
            Fill::Between(bounds) => self.laid_out(&self.random_components(bounds, random)),
            Fill::Simulated => vec![0; self.size()],
        }
    }

    fn random_components(&self, [least, greatest]: &[Value; 2], random: &mut Random) -> Vec<u8> {
        let draw: Box<dyn Fn(u64) -> u64> = if self.ty.is_float() {
            let format = Format::of(self.ty);
            let [least, greatest] = [least, greatest].map(|it| format.value(it.word()));
            Box::new(move |word| {
                let share = (word >> 11) as f64 / (1_u64 << 53) as f64;
                format.nearest(least * (1.0 - share) + greatest * share)
            })
        } else {
            let count = u128::try_from(greatest.number() - least.number()).unwrap_or(0) + 1;
            Box::new(move |word| least.word().wrapping_add(((u128::from(word) * count) >> 64) as u64))
        };
        (0..self.components())
            .flat_map(|_| draw(random.word()).to_le_bytes().into_iter().take(self.ty.bytes()))
            .collect()
    }

    /// The bytes of some components, repeated to fill this data's memory.
    pub(crate) fn laid_out(&self, components: &[u8]) -> Vec<u8> {
        let (size, element) = (self.components() * self.ty.bytes(), self.width * self.ty.bytes());
        let mut packed = components.repeat(size.div_ceil(components.len().max(1)));
        packed.resize(size, 0);
        if self.stride() == self.width {
            return packed;
        }
        let mut memory = vec![0; self.size()];
        let elements = memory.chunks_exact_mut(self.stride() * self.ty.bytes());
        elements.zip(packed.chunks_exact(element)).for_each(|(padded, bytes)| padded[..element].copy_from_slice(bytes));
        memory
    }

    /// Such as `int` or `float4`.
    pub fn type_name(&self) -> String {
        if self.width == 1 { self.ty.to_string() } else { format!("{}{}", self.ty, self.width) }
    }
}
