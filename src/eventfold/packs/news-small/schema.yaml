# Event types of the news packs. docs/models.md explains the keys.
format: 1

roles:
  time: {synonyms: [date, when, 时间, 日期]}
  place: {synonyms: [location, where, venue, 地点, 位置]}
  killed: {kind: count, synonyms: [dead, deceased, death, fatality, fatalities, 死者, 死亡人数], supersedes: [injured, missing]}
  injured: {kind: count, synonyms: [wounded, hurt, injuries, 伤者, 受伤人数]}
  missing: {kind: count, synonyms: [unaccounted for, 失踪者, 失踪人数]}
  infected: {kind: count, synonyms: [case, patient, 感染者]}
  evacuated: {kind: count, synonyms: [evacuee, displaced, 疏散人员]}
  rescued: {kind: count, synonyms: [survivor, 获救者]}
  employees: {kind: count, synonyms: [worker, job, 员工]}
  affected: {kind: count}
  released: {kind: count, identifies: true, synonyms: [freed, 获释者]}
  escapee: {kind: count, identifies: true, synonyms: [fugitive, 逃犯]}
  suspect: {kind: count, identifies: true, synonyms: [detainee, arrestee, 嫌疑人, 被捕者]}
  protester: {kind: count, synonyms: [demonstrator, striker, 抗议者, 示威者]}
  price: {kind: money, synonyms: [cost, 价格, 金额]}
  amount: {kind: money, synonyms: [sum, money, 金额]}
  magnitude: {kind: measure, synonyms: [strength, 震级]}
  cause: {kind: text, synonyms: [reason, 原因]}
  offense: {kind: text, synonyms: [offence, crime, 罪名]}
  penalty: {kind: text, synonyms: [punishment, 刑罚]}
  subject: {kind: text, synonyms: [topic, 主题]}
  claim: {kind: text}
  law: {kind: text, synonyms: [bill, 法案]}
  score: {kind: text, synonyms: [result, 比分]}
  stolen: {kind: text}
  goods: {kind: text}
  position: {kind: text, synonyms: [post, title, 职位]}
  office: {kind: text, synonyms: [post, seat, 职位]}
  weapon: {kind: text, synonyms: [instrument, 武器]}
  attacker: {excludes: [target], synonyms: [assailant, perpetrator, 攻击者, 袭击者, 攻击方]}
  perpetrator: {excludes: [victim, ousted], synonyms: [offender, culprit, 作案者]}
  target: {synonyms: [direct target, 目标, 袭击目标]}
  victim: {synonyms: [受害者]}
  winner: {excludes: [loser], synonyms: [victor, champion, winning candidate, 胜者, 获胜者, 冠军]}
  loser: {synonyms: [defeated, losing candidate, 败者, 失败者]}
  participant: {synonyms: [side, combatant, 参与者, 参与方]}
  candidate: {level: 2, synonyms: [候选人]}
  defendant: {identifies: true, excludes: [plaintiff, prosecutor, court], synonyms: [accused, 被告]}
  plaintiff: {synonyms: [claimant, 原告]}
  court: {synonyms: [judge, 法院]}
  person: {identifies: true, synonyms: [人物]}
  organization: {synonyms: [organisation, 组织, 机构]}
  buyer: {excludes: [acquired, seller], synonyms: [acquirer, 收购方]}
  acquired: {identifies: true, synonyms: [被收购方]}
  deceased: {identifies: true, synonyms: [victim, 死者]}

types:
  attack:
    category: attack
    confused_with: [battle, accident, death]
    roles: [attacker, target, weapon, killed, injured, time, place]
  battle:
    category: attack
    extended: true
    roles: {participant: {level: 2}, winner: , loser: , killed: , injured: , time: , place: }
  kidnapping:
    category: attack
    roles: {perpetrator: , victim: {kind: count, identifies: true}, time: , place: }
  cyberattack: {category: attack, roles: [attacker, target, stolen, time, place]}
  coup: {category: attack, once_for: [ousted], roles: [perpetrator, ousted, time, place]}
  disaster: {category: disaster, extended: true, roles: [magnitude, killed, injured, missing, damaged, time, place]}
  fire: {category: disaster, confused_with: [accident], roles: [damaged, cause, killed, injured, time, place]}
  outbreak: {category: disaster, extended: true, roles: [disease, infected, killed, time, place]}
  accident:
    category: accident
    confused_with: [death]
    roles: [involved, cause, killed, injured, missing, time, place]
  outage: {category: accident, roles: [service, affected, cause, time, place]}
  evacuation: {category: disaster, roles: [evacuated, authority, time, place]}
  rescue: {category: disaster, roles: [rescuer, rescued, time, place]}
  crime: {category: other, roles: [perpetrator, victim, goods, time, place]}
  investigation: {category: other, extended: true, roles: [investigator, subject, time, place]}
  arrest: {category: other, roles: [suspect, authority, offense, time, place]}
  charge: {category: other, roles: [defendant, prosecutor, offense, time, place]}
  trial: {category: other, continuing: true, roles: [defendant, court, offense, time, place]}
  conviction: {category: other, roles: [defendant, court, offense, time, place]}
  acquittal: {category: other, roles: [defendant, court, offense, time, place]}
  sentence: {category: other, roles: [defendant, court, penalty, offense, time, place]}
  release: {category: other, roles: [released, authority, time, place]}
  escape: {category: other, roles: [escapee, facility, time, place]}
  lawsuit: {category: other, roles: [plaintiff, defendant, claim, time, place]}
  ruling: {category: other, roles: [court, subject, time, place]}
  election: {category: election, roles: [winner, loser, candidate, office, time, place]}
  protest: {category: general, continuing: true, roles: [protester, target, killed, injured, time, place]}
  meeting: {category: general, roles: [participant, time, place]}
  agreement: {category: general, roles: [party, subject, time, place]}
  sanction: {category: general, roles: [authority, target, time, place]}
  legislation: {category: general, roles: [authority, law, time, place]}
  appointment: {category: general, roles: [person, position, organization, time, place]}
  departure: {category: general, roles: [person, position, organization, time, place]}
  acquisition:
    category: general
    once_for: [buyer, acquired]
    roles: [buyer, acquired, seller, price, time, place]
  funding:
    category: general
    roles: {provider: , recipient: {identifies: true}, amount: , time: , place: }
  launch: {category: general, roles: [maker, product, time, place]}
  recall:
    category: general
    roles: {company: {identifies: true}, product: , time: , place: }
  layoff:
    category: general
    roles: {employer: {identifies: true}, employees: , time: , place: }
  bankruptcy:
    category: general
    once_for: [organization]
    roles: {organization: {identifies: true}, time: , place: }
  founding:
    category: general
    once_for: [organization]
    roles: {founder: , organization: {identifies: true}, time: , place: }
  match: {category: sport, roles: [winner, loser, participant, competition, score, time, place]}
  award:
    category: award
    roles:
      recipient: {synonyms: [awardee, winner, 获奖者], supersedes: [nominee]}
      nominee:
      prize: {synonyms: [award, 奖项]}
      work:
      giver: {synonyms: [presenter, 颁奖方]}
      time:
      place:
  death: {category: other, outcome: true, once_for: [deceased], roles: [deceased, cause, time, place]}
  birth:
    category: other
    once_for: [child]
    roles: {child: {identifies: true}, parent: , time: , place: }
  marriage:
    category: general
    roles: {spouse: {identifies: true}, time: , place: }
