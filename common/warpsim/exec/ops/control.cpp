// Branches, calls and exits. These only describe the instruction; warp.cpp carries it out.
#include "warpsim/exec/decoder.hpp"

namespace warpsim::exec {
namespace {

using Kind = ptx::Operand::Kind;

void set_flow(Decoder& d, Flow flow) {
  d.take("uni");
  d.instruction.flow = flow;
}

uint32_t label(const ptx::Operand& operand) {
  if (operand.kind != Kind::kLabel) throw Unsupported("the label " + operand.name);
  return operand.index;
}

void decode_bra(Decoder& d) {
  set_flow(d, Flow::kBranch);
  if (d.instruction.guard != kZeroRow) d.instruction.category = Category::kBranch;
  d.instruction.target = label(d.next_operand());
}

void decode_brx(Decoder& d) {
  d.require_one_of({"idx"});
  set_flow(d, Flow::kIndexedBranch);
  d.instruction.category = Category::kBranch;
  d.bind_sources(kWord);
  d.instruction.target = d.routine.branch_tables.size();
  std::vector<uint32_t>& table = d.routine.branch_tables.emplace_back();
  for (const ptx::Operand& target : d.next_operand().elements) table.push_back(label(target));
}

// Binds a list of .param variables, if one comes next.
std::vector<uint32_t> take_variables(Decoder& d) {
  std::vector<uint32_t> variables;
  if (d.operands_left() == 0 || d.peek_operand().kind != Kind::kList) return variables;
  for (const ptx::Operand& element : d.next_operand().elements) {
    variables.push_back(d.stack_variable(element));
  }
  return variables;
}

// A direct call is a call through a constant pointer.
void decode_call(Decoder& d) {
  set_flow(d, Flow::kCall);
  Call call;
  call.results = take_variables(d);
  const ptx::Function* callee = d.function(d.peek_operand());
  d.bind_sources({});
  call.arguments = take_variables(d);
  if (callee != nullptr) {
    d.routine.callees.push_back(callee);
  } else {
    d.routine.calls_through_pointer = true;
    d.next_operand();  // The prototype.
  }
  d.instruction.target = d.routine.calls.size();
  d.routine.calls.push_back(call);
}

void decode_nanosleep(Decoder& d) {
  d.instruction.run = do_nothing;
  d.bind_sources(d.set_type("u32"));
}

constexpr Opcode kControlOpcodes[] = {
    {"bra", decode_bra},
    {"brx", decode_brx},
    {"call", decode_call},
    {"ret", [](Decoder& d) { set_flow(d, Flow::kReturn); }},
    {"exit", [](Decoder& d) { d.instruction.flow = Flow::kExit; }},
    {"trap", [](Decoder& d) { d.instruction.flow = Flow::kTrap; }},
    {"nanosleep", decode_nanosleep},
};

}  // namespace

std::span<const Opcode> control_opcodes() {
  return kControlOpcodes;
}

}  // namespace warpsim::exec
