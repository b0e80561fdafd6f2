// Loads a R.U.B.E. scene as a game would, with Box2D and nothing of restep's, for the tests to compare with.
//
//   plain_rube_loader SCENE.json FRAMES
//
// Prints a line for each body, in the file's order, after that many steps: x y angle vx vy omega mass.

#include <box2d/box2d.h>

#include <bit>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>
#include <vector>

namespace {

using Json = nlohmann::json;

float to_float(const Json& value) {
  if (!value.is_string()) return value.get<float>();
  return std::bit_cast<float>(static_cast<std::uint32_t>(std::stoul(value.get<std::string>(), nullptr, 16)));
}

float number(const Json& owner, const char* key, float otherwise = 0) {
  return owner.contains(key) ? to_float(owner[key]) : otherwise;
}

b2Vec2 vector(const Json& owner, const char* key) {
  if (!owner.contains(key) || !owner[key].is_object()) return {0, 0};
  return {number(owner[key], "x"), number(owner[key], "y")};
}

std::vector<b2Vec2> vertices(const Json& shape) {
  const Json& lists = shape["vertices"];
  std::vector<b2Vec2> points;
  for (std::size_t i = 0; i < lists["x"].size(); ++i)
    points.emplace_back(to_float(lists["x"][i]), to_float(lists["y"][i]));
  return points;
}

void add_fixture(b2Body& body, const Json& source) {
  b2FixtureDef fixture;
  fixture.density = number(source, "density");
  fixture.friction = number(source, "friction");
  fixture.restitution = number(source, "restitution");
  fixture.isSensor = source.value("sensor", false);
  fixture.filter.categoryBits = source.value<uint16>("filter-categoryBits", 1);
  fixture.filter.maskBits = source.value<uint16>("filter-maskBits", 0xffff);
  fixture.filter.groupIndex = source.value<int16>("filter-groupIndex", 0);
  const auto create = [&](const b2Shape& shape) {
    fixture.shape = &shape;
    body.CreateFixture(&fixture);
  };
  if (source.contains("circle")) {
    b2CircleShape circle;
    circle.m_p = vector(source["circle"], "center");
    circle.m_radius = number(source["circle"], "radius");
    create(circle);
  } else if (source.contains("polygon")) {
    const std::vector<b2Vec2> points = vertices(source["polygon"]);
    b2PolygonShape polygon;
    polygon.Set(points.data(), static_cast<int32>(points.size()));
    create(polygon);
  } else {
    // The editor's chains are solid on both sides, which in Box2D 2.4 only single edges are.
    const std::vector<b2Vec2> points = vertices(source.at("chain"));
    for (std::size_t i = 1; i < points.size(); ++i) {
      b2EdgeShape edge;
      edge.SetTwoSided(points[i - 1], points[i]);
      create(edge);
    }
  }
}

b2Body* add_body(b2World& world, const Json& source) {
  b2BodyDef def;
  def.type = static_cast<b2BodyType>(source.value("type", 0));
  def.position = vector(source, "position");
  def.angle = number(source, "angle");
  def.linearVelocity = vector(source, "linearVelocity");
  def.angularVelocity = number(source, "angularVelocity");
  def.linearDamping = number(source, "linearDamping");
  def.angularDamping = number(source, "angularDamping");
  def.gravityScale = number(source, "gravityScale", 1);
  def.allowSleep = source.value("allowSleep", true);
  def.awake = source.value("awake", false);
  def.fixedRotation = source.value("fixedRotation", false);
  def.bullet = source.value("bullet", false);
  def.enabled = source.value("active", true);
  b2Body* body = world.CreateBody(&def);
  for (const Json& fixture : source.value("fixture", Json())) add_fixture(*body, fixture);
  const b2MassData mass{number(source, "massData-mass"), vector(source, "massData-center"),
                        number(source, "massData-I")};
  body->SetMassData(&mass);
  return body;
}

struct JointLoader {
  template <class Def>
  Def anchored() const {
    Def def;
    def.localAnchorA = vector(source, "anchorA");
    def.localAnchorB = vector(source, "anchorB");
    return def;
  }
  template <class Def>
  Def motorised() const {
    Def def = anchored<Def>();
    def.enableLimit = source.value("enableLimit", false);
    def.enableMotor = source.value("enableMotor", false);
    def.motorSpeed = number(source, "motorSpeed");
    return def;
  }
  b2Joint* create(b2JointDef& def) const {
    def.bodyA = a;
    def.bodyB = b;
    def.collideConnected = source.value("collideConnected", false);
    return created = a->GetWorld()->CreateJoint(&def);
  }

  void revolute() const {
    auto def = motorised<b2RevoluteJointDef>();
    def.referenceAngle = number(source, "refAngle");
    def.lowerAngle = number(source, "lowerLimit");
    def.upperAngle = number(source, "upperLimit");
    def.maxMotorTorque = number(source, "maxMotorTorque");
    create(def);
  }
  void prismatic() const {
    auto def = motorised<b2PrismaticJointDef>();
    def.localAxisA = vector(source, "localAxisA");
    def.referenceAngle = number(source, "refAngle");
    def.lowerTranslation = number(source, "lowerLimit");
    def.upperTranslation = number(source, "upperLimit");
    def.maxMotorForce = number(source, "maxMotorForce");
    create(def);
  }
  void wheel() const {
    auto def = motorised<b2WheelJointDef>();
    def.localAxisA = vector(source, "localAxisA");
    def.maxMotorTorque = number(source, "maxMotorTorque");
    b2LinearStiffness(def.stiffness, def.damping, number(source, "springFrequency"),
                      number(source, "springDampingRatio"), a, b);
    create(def);
  }
  void distance() const {
    auto def = anchored<b2DistanceJointDef>();
    def.length = number(source, "length");
    b2LinearStiffness(def.stiffness, def.damping, number(source, "frequency"), number(source, "dampingRatio"), a, b);
    if (def.stiffness == 0) def.minLength = def.maxLength = def.length;
    create(def);
  }
  void rope() const {
    auto def = anchored<b2DistanceJointDef>();
    def.length = def.maxLength = number(source, "maxLength");
    create(def);
  }
  void weld() const {
    auto def = anchored<b2WeldJointDef>();
    def.referenceAngle = number(source, "refAngle");
    b2AngularStiffness(def.stiffness, def.damping, number(source, "frequency"), number(source, "dampingRatio"), a, b);
    create(def);
  }
  void friction() const {
    auto def = anchored<b2FrictionJointDef>();
    def.maxForce = number(source, "maxForce");
    def.maxTorque = number(source, "maxTorque");
    create(def);
  }
  void motor() const {
    b2MotorJointDef def;
    def.linearOffset = vector(source, source.contains("linearOffset") ? "linearOffset" : "anchorA");
    def.angularOffset = number(source, "refAngle");
    def.maxForce = number(source, "maxForce");
    def.maxTorque = number(source, "maxTorque");
    def.correctionFactor = number(source, "correctionFactor");
    create(def);
  }

  void pulley() const {
    auto def = anchored<b2PulleyJointDef>();
    def.groundAnchorA = vector(source, "groundAnchorA");
    def.groundAnchorB = vector(source, "groundAnchorB");
    def.lengthA = number(source, "lengthA");
    def.lengthB = number(source, "lengthB");
    def.ratio = number(source, "ratio");
    create(def);
  }
  void mouse() const {
    b2MouseJointDef def;
    def.target = vector(source, "anchorB");
    def.maxForce = number(source, "maxForce");
    b2LinearStiffness(def.stiffness, def.damping, number(source, "frequency"), number(source, "dampingRatio"), a, b);
    static_cast<b2MouseJoint*>(create(def))->SetTarget(vector(source, "target"));
  }
  void gear() const {
    b2GearJointDef def;
    def.joint1 = joints.at(source.value("joint1", 0U));
    def.joint2 = joints.at(source.value("joint2", 0U));
    def.ratio = number(source, "ratio");
    create(def);
  }

  const Json& source;
  b2Body* a;
  b2Body* b;
  const std::vector<b2Joint*>& joints;
  b2Joint*& created;
};

void add_joint(const Json& source, const std::vector<b2Body*>& bodies, const std::vector<b2Joint*>& joints,
               b2Joint*& created) {
  static const std::map<std::string, void (JointLoader::*)() const> types{
      {"revolute", &JointLoader::revolute}, {"prismatic", &JointLoader::prismatic},
      {"wheel", &JointLoader::wheel},       {"distance", &JointLoader::distance},
      {"rope", &JointLoader::rope},         {"weld", &JointLoader::weld},
      {"friction", &JointLoader::friction}, {"motor", &JointLoader::motor},
      {"pulley", &JointLoader::pulley},     {"mouse", &JointLoader::mouse},
      {"gear", &JointLoader::gear}};
  const JointLoader loader{source, bodies.at(source.value("bodyA", 0U)), bodies.at(source.value("bodyB", 0U)), joints,
                           created};
  const auto found = types.find(source.at("type"));
  if (found != types.end()) (loader.*found->second)();
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) {
    std::fputs("usage: plain_rube_loader SCENE.json FRAMES\n", stderr);
    return 2;
  }
  const Json scene = Json::parse(std::ifstream(arguments[1]), nullptr, true, true);
  b2World world(vector(scene, "gravity"));
  world.SetAllowSleeping(scene.value("allowSleep", false));
  world.SetWarmStarting(scene.value("warmStarting", false));
  world.SetContinuousPhysics(scene.value("continuousPhysics", false));
  std::vector<b2Body*> bodies;
  for (const Json& body : scene.at("body")) bodies.push_back(add_body(world, body));
  const Json sources = scene.value("joint", Json::array());
  std::vector<b2Joint*> joints(sources.size());
  for (const bool gears : {false, true}) {
    for (std::size_t i = 0; i < joints.size(); ++i) {
      if ((sources[i].at("type") == "gear") == gears) add_joint(sources[i], bodies, joints, joints[i]);
    }
  }

  for (int frames = std::stoi(arguments[2]); frames > 0; --frames)
    world.Step(1 / number(scene, "stepsPerSecond", 60), scene.value("velocityIterations", 8),
               scene.value("positionIterations", 3));
  for (const b2Body* body : bodies) {
    std::printf("%.9g %.9g %.9g %.9g %.9g %.9g %.9g\n", body->GetPosition().x, body->GetPosition().y, body->GetAngle(),
                body->GetLinearVelocity().x, body->GetLinearVelocity().y, body->GetAngularVelocity(), body->GetMass());
  }
}
